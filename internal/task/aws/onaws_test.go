package aws

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tarn/internal/awsapi"
	"tarn/internal/catalog/catalogtest"
	"tarn/internal/task/aws/unresolved"
)

const newCluster = `{"Name":"etl","ReleaseLabel":"emr-7.5.0","Instances":{"KeepJobFlowAliveWhenNoSteps":true,"InstanceCount":1,"MasterInstanceType":"m5.xlarge","SlaveInstanceType":"m5.xlarge"}}`

func inState(kind string, states ...string) (replies []string) {
	for _, state := range states {
		replies = append(replies, `{"`+kind+`":{"Status":{"State":"`+state+`","Timeline":{"CreationDateTime":1893553445.5}}}}`)
	}
	return replies
}

func TestEMROnAWS(t *testing.T) {
	aws := newStandIn(t, map[string][]string{
		"RunJobFlow": {`{"JobFlowId":"j-1"}`}, "AddJobFlowSteps": {`{"StepIds":["s-1"]}`, `{"StepIds":["s-2"]}`, `{"StepIds":["s-3"]}`},
		"DescribeCluster": inState("Cluster", "STARTING", "BOOTSTRAPPING", "WAITING"),
		"DescribeStep":    inState("Step", "PENDING", "RUNNING", "COMPLETED", "RUNNING", "RUNNING", "FAILED"),
	})
	b := newBench(t, aws.url)
	b.env.OnAWS, b.token = true, "create"
	for range 2 {
		b.expect(b.run("elasticmapreduce:createCluster.sync", newCluster), `{"Cluster":{"Status":{"State":"WAITING","Timeline":{"CreationDateTime":1893553445500}}},"ClusterId":"j-1"}`)
	}
	b.expect(len(aws.received("RunJobFlow")), "1")
	b.expect(b.left(), `elasticmapreduce:terminateCluster {"ClusterId":"j-1"}`)

	const step = `{"ClusterId":"j-1","Step":{"ActionOnFailure":"TERMINATE_CLUSTER","HadoopJarStep":{"Jar":"own.jar"}}}`
	b.token = ""
	b.expect(b.run("elasticmapreduce:addStep.sync", step)["StepId"], "s-1")
	b.expect(aws.received("AddJobFlowSteps")[0], `{"JobFlowId":"j-1","Steps":[{"ActionOnFailure":"TERMINATE_CLUSTER","HadoopJarStep":{"Jar":"own.jar"}}]}`)

	ctx, interrupt := context.WithCancel(t.Context())
	aws.seen = func(action string) {
		if action == "DescribeStep" {
			interrupt()
		}
	}
	if _, err := b.attempt(ctx, "elasticmapreduce:addStep.sync", step); err == nil {
		t.Error("an interrupted step succeeded")
	}
	b.expect(aws.received("CancelSteps"), `[{"ClusterId":"j-1","StepIds":["s-2"]}]`)

	b.expect(b.fails("elasticmapreduce:addStep.sync", step), "States.TaskFailed")
	b.expect(aws.received("TerminateJobFlows"), `[{"JobFlowIds":["j-1"]}]`)
	b.expect(b.left(), "")
}

func TestJobsOnAWSAreAwaited(t *testing.T) {
	aws := newStandIn(t, map[string][]string{
		"StartQueryExecution": {`{"QueryExecutionId":"q"}`}, "GetQueryExecution": inState("QueryExecution", "QUEUED", "SUCCEEDED", "FAILED"),
		"StartJobRun": {`{"JobRunId":"jr"}`}, "GetJobRun": {`{"JobRun":{"JobRunState":"RUNNING"}}`, `{"JobRun":{"JobRunState":"SUCCEEDED"}}`, `{"JobRun":{"JobRunState":"TIMEOUT"}}`},
		"StartExecution":    {`{"executionArn":"e"}`},
		"DescribeExecution": {`{"status":"RUNNING"}`, `{"status":"SUCCEEDED","input":"{}","output":"{\"lower\":1}","stopDate":2.5}`},
	})
	b := newBench(t, aws.url)
	const nested = `{"StateMachineArn":"arn:aws:states:eu-west-1:111122223333:stateMachine:m","Input":{"z":1,"a":1}}`
	b.expect(strings.Contains(b.fails("states:startExecution.sync", nested), "is in no template here"), "true")
	b.env.OnAWS = true
	b.expect(stateOf(b.run("athena:startQueryExecution.sync", `{"QueryString":"SELECT 1"}`), "QueryExecution"), "SUCCEEDED")
	b.expect(b.fails("athena:startQueryExecution.sync", `{"QueryString":"SELECT 1"}`), "States.TaskFailed")
	b.expect(b.run("glue:startJobRun.sync", `{"JobName":"j"}`), `{"JobRunState":"SUCCEEDED"}`)
	b.expect(b.fails("glue:startJobRun.sync", `{"JobName":"j"}`), "States.TaskFailed")
	b.expect(b.run("states:startExecution.sync:2", nested), `{"Input":{},"Output":{"lower":1},"Status":"SUCCEEDED","StopDate":2500}`)
	b.expect(b.run("states:startExecution.sync", nested)["Output"], `{"lower":1}`)
	b.expect(aws.received("StartExecution")[0]["input"], `{"z":1,"a":1}`)
}

func TestAJobOutlivesFailuresToLookAtIt(t *testing.T) {
	const missing = `{"__type":"ExecutionDoesNotExist"}`
	aws := newStandIn(t, map[string][]string{
		"StartExecution":    {`{"__type":"ExecutionAlreadyExists"}`}, // after a reply that was lost
		"DescribeExecution": {missing, dropped, `{"__type":"ThrottlingException"}`, `{"status":"SUCCEEDED"}`, missing},
	})
	b := newBench(t, aws.url)
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	b.env.OnAWS = true
	const nested = `{"StateMachineArn":"arn:aws:states:eu-west-1:111122223333:stateMachine:m:PROD"`
	b.expect(b.run("states:startExecution.sync", nested+"}")["Status"], "SUCCEEDED")
	b.expect(aws.received("DescribeExecution")[0]["executionArn"], "arn:aws:states:eu-west-1:111122223333:execution:m:"+text(aws.received("StartExecution")[0], "name"))
	b.expect(b.fails("states:startExecution.sync", nested+"}"), "StepFunctions.ExecutionDoesNotExistException")
	b.expect(b.fails("states:startExecution.sync", nested+`,"Name":"given"}`), "StepFunctions.ExecutionAlreadyExistsException")
}

func TestLambda(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch w.Header().Set("X-Amz-Executed-Version", "$LATEST"); {
		case strings.HasSuffix(r.URL.Path, "broken/invocations"):
			w.Header().Set("X-Amz-Function-Error", "Unhandled")
			body = []byte(`{"errorType":"KeyError"}`)
		case !strings.HasSuffix(r.URL.Path, "echo/invocations"):
			w.Header().Set("X-Amzn-Errortype", "ResourceNotFoundException:internal")
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(body)
	}))
	defer server.Close()
	b := newBench(t, server.URL)
	b.expect(b.run("arn:aws:lambda:eu-west-1:111122223333:function:echo", `{"n":1.10}`), `{"n":1.10}`)
	b.expect(b.run("lambda:invoke", `{"FunctionName":"echo","Payload":{"StartTime":1}}`),
		`{"ExecutedVersion":"$LATEST","Payload":{"StartTime":1},"SdkHttpMetadata":{"HttpStatusCode":200},"StatusCode":200}`)
	b.expect(b.fails("lambda:invoke", `{"FunctionName":"broken"}`), "KeyError")
	b.expect(b.run("aws-sdk:lambda:invoke", `{"FunctionName":"broken"}`)["FunctionError"], "Unhandled")
	b.expect(b.fails("lambda:invoke", `{"FunctionName":"missing"}`), "Lambda.ResourceNotFoundException")
	b.expect(b.fails("lambda:invoke", `{"FunctionName":"`+unresolved.Resource("Worker")+`"}`),
		"the template has no value for the resource Worker; give --import Worker=VALUE")

	b.env.Secrets = map[string]string{unresolved.Parameter("Key"): `a"b`}
	b.expect(b.run("lambda:invoke", `{"FunctionName":"echo","Payload":["`+unresolved.Parameter("Key")+`"]}`)["Payload"], `["a\"b"]`)
}

func TestAMountKeepsTasksFromRealAWS(t *testing.T) {
	b := newBench(t, nowhere, "s3://lake="+t.TempDir())
	b.env.Locations.Connections.Variables = nil
	for resource, parameters := range map[string]string{
		"sns:publish": `{}`, "dynamodb:putItem": `{}`, "lambda:invoke": `{}`, "aws-sdk:rds:describeDBClusters": `{}`,
		"aws-sdk:redshiftdata:executeStatement": `{"ClusterIdentifier":"c"}`, "aws-sdk:s3:getObject": `{"Bucket":"other","Key":"k"}`,
	} {
		if _, err := New(b.env).Check(t.Context(), "arn:aws:states:::"+resource, []byte(parameters)); err == nil || !strings.Contains(err.Error(), "while a mount is in force") {
			t.Errorf("%s: %v", resource, err)
		}
	}
}

func TestOnMoto(t *testing.T) {
	b := newBench(t, catalogtest.Moto(t))
	b.env.OnAWS = true
	prepare := func(service awsapi.Service, action, input string) object {
		t.Helper()
		in, err := awsapi.Decode([]byte(input))
		out, failure := awsapi.New(b.env.Locations.Connections.Variables, b.env.Locations.Connections.MayReach).Call(t.Context(), service, action, in)
		if err = errors.Join(err, failure); err != nil {
			t.Fatal(err)
		}
		return out
	}

	id := text(b.run("elasticmapreduce:createCluster.sync", newCluster), "ClusterId")
	b.expect(stateOf(b.run("elasticmapreduce:terminateCluster.sync", `{"ClusterId":"`+id+`"}`), "Cluster"), "TERMINATED")

	prepare(databases("Neptune", "").Service, "CreateDBCluster", `{"DBClusterIdentifier":"graph","Engine":"neptune"}`)
	b.run("aws-sdk:neptune:restoreDBClusterToPointInTime", `{"DbClusterIdentifier":"clone","SourceDBClusterIdentifier":"graph","UseLatestRestorableTime":true,"Tags":[{"Key":"k","Value":"v"}]}`)
	for _, cluster := range []string{"clone", "graph"} {
		b.run("aws-sdk:neptune:createDBInstance", `{"DbClusterIdentifier":"`+cluster+`","DbInstanceIdentifier":"`+cluster+`-1","DbInstanceClass":"db.t3.medium","Engine":"neptune"}`)
	}
	b.expect(b.left(), `aws-sdk:neptune:deleteDBCluster {"DbClusterIdentifier":"clone","SkipFinalSnapshot":true}
aws-sdk:neptune:deleteDBInstance {"DbInstanceIdentifier":"clone-1","SkipFinalSnapshot":true}`)
	b.expect(pick(first(b.run("aws-sdk:neptune:describeDBClusters", `{"DbClusterIdentifier":"clone"}`), "DbClusters").(object), "Status", "Port", "MultiAZ", "TagList"),
		`{"MultiAZ":false,"Port":8182,"Status":"available","TagList":[{"Key":"k","Value":"v"}]}`)
	b.run("aws-sdk:neptune:deleteDBInstance", `{"DbInstanceIdentifier":"clone-1","SkipFinalSnapshot":true}`)
	b.run("aws-sdk:rds:deleteDBCluster", `{"DbClusterIdentifier":"clone","SkipFinalSnapshot":true}`)
	b.expect(b.left(), "")
	b.expect(b.fails("aws-sdk:rds:describeDBClusters", `{"DbClusterIdentifier":"clone"}`), "Rds.DbClusterNotFoundException")

	// The region and the account of a template are filled in.
	prepare(awsapi.SNS(), "CreateTopic", `{"Name":"alerts"}`)
	topic := `{"TopicArn":"arn:aws:sns:` + unresolved.Region + ":" + unresolved.Account + ":"
	b.expect(len(text(b.run("sns:publish", topic+`alerts","Message":{"a":1},"MessageAttributes":{"k":{"DataType":"String","StringValue":"v"}}}`), "MessageId")), "36")
	b.expect(b.fails("sns:publish", topic+`missing","Message":"m"}`), "SNS.NotFoundException")
	b.expect(b.fails("aws-sdk:sns:publish", topic+`missing","Message":"m"}`), "Sns.NotFoundException")

	prepare(dynamoDB(false).Service, "CreateTable", `{"TableName":"runs","BillingMode":"PAY_PER_REQUEST","KeySchema":[{"AttributeName":"id","KeyType":"HASH"}],"AttributeDefinitions":[{"AttributeName":"id","AttributeType":"S"}]}`)
	const put, get = `{"TableName":"runs","Item":{"id":"a","NULL":{"BOOL":true}},"ConditionExpression":"attribute_not_exists(id)"}`, `{"TableName":"runs","Key":{"id":{"S":"a"}}}`
	b.run("dynamodb:putItem", put)
	b.expect(b.fails("dynamodb:putItem", put), "DynamoDB.ConditionalCheckFailedException")
	b.expect(b.run("dynamodb:getItem", get)["Item"], `{"NULL":{"BOOL":true},"id":{"S":"a"}}`)
	b.expect(b.run("aws-sdk:dynamodb:getItem", get)["Item"], `{"NULL":{"Bool":true},"id":{"S":"a"}}`)
	b.expect(b.fails("aws-sdk:dynamodb:getItem", `{"TableName":"runs","Key":{"other":{"S":"a"}}}`), "DynamoDb.DynamoDbException")
}
