package deploy

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"tarn/internal/definition/graph"
	"tarn/internal/definition/timetable"
	"tarn/internal/deploy/access"
	"tarn/internal/deploy/function"
	"tarn/internal/deploy/stack"
	"tarn/internal/diag"
)

// The names of a stack's inputs, and of the resources that others refer to.
const (
	bucketInput, packageInput = "Bucket", "PackageKey"

	logsID, roleID, functionID      = "Logs", "StepsRole", "Function"
	machineRoleID, machineID        = "MachineRole", "Machine"
	scheduleRoleID                  = "ScheduleRole"
	clusterID, taskID, starterID    = "Cluster", "Task", "TaskStarterRole"
	container, pipelineTag, logDays = "tarn", "tarn:pipeline", 90
)

// These ARNs are spelled out, since the resources and their roles would otherwise refer to each other.
func (t *Target) functionARN() string { return here.ARN("lambda", "function:"+t.Stack) }
func (t *Target) machineARN() string  { return here.ARN("states", "stateMachine:"+t.Stack) }
func (t *Target) logGroup() string    { return "/aws/lambda/" + t.Stack }

// folder is the stack's own, in the bucket. It has packages, templates and runs.
func (t *Target) folder() string { return "tarn/" + t.Stack }

// tag is the pipeline's name, in the characters that a tag may have.
func (t *Target) tag() string {
	plain := []rune(regexp.MustCompile(`[^\pL\pN _.:/=+@-]`).ReplaceAllString(t.Name, "_"))
	return string(plain[:min(len(plain), 128)])
}

func (p *Plan) tags() map[string]string {
	tags := map[string]string{}
	maps.Copy(tags, p.Tags)
	tags[pipelineTag] = p.tag()
	return tags
}

// Model returns the stack, or every reason why AWS would not take it.
func (p *Plan) Model() (*stack.Stack, error) {
	machine, err := p.machine()
	if err != nil {
		return nil, err
	}
	s := &stack.Stack{
		Description: "The pipeline " + p.tag() + ", deployed by tarn. It holds no data.", Tags: p.tags(),
		Outputs: map[string]string{machineID: p.machineARN(), logsID: p.logGroup()},
		Inputs: []stack.Input{
			{Name: bucketInput, Description: "A bucket in this region, which holds the package and the progress of scripts"},
			{Name: packageInput, Description: "The key of the zip file that tarn deploy --package writes"},
		},
	}
	for i, variable := range p.needs.Variables {
		s.Inputs = append(s.Inputs, stack.Input{Name: webhookInput(i), Description: "The URL in " + variable, Secret: true})
	}
	role, code := p.stepsRole(), p.function()
	s.Resources = append(makeRoom(&role),
		stack.Resource{ID: logsID, Spec: stack.Logs{Name: p.logGroup(), Days: logDays}},
		stack.Resource{ID: roleID, Spec: role},
		stack.Resource{ID: functionID, Spec: code, After: []string{logsID}})
	if p.usesFargate() {
		s.Resources = append(s.Resources, p.fargate()...)
	}
	s.Resources = append(s.Resources,
		stack.Resource{ID: machineRoleID, Spec: p.machineRole()},
		stack.Resource{ID: machineID, After: []string{functionID}, Spec: stack.Machine{Name: p.Stack, Role: stack.Ref(machineRoleID), Definition: machine}})
	schedule, err := p.schedule()
	s.Resources = append(s.Resources, schedule...)
	return s, errors.Join(err, p.checkCompute(), checkSizes(role, code, machine))
}

func webhookInput(i int) string { return fmt.Sprint("Webhook", i+1) }

func (p *Plan) usesFargate() bool {
	return slices.ContainsFunc(p.definition.Graph.Steps, p.isOnFargate)
}

func trust(services ...string) access.Statement {
	s := access.Allow("", "sts", "AssumeRole")
	for _, service := range services {
		s.Principal = map[string][]string{"Service": append(s.Principal["Service"], service+".amazonaws.com")}
	}
	return s
}

func inBucket(key string) string {
	return "arn:" + stack.Partition + ":s3:::" + strings.TrimSuffix(stack.Ref(bucketInput)+"/"+key, "/")
}

func (t *Target) writeLogs() access.Statement {
	return access.Allow("WriteLogs", "logs", "CreateLogStream PutLogEvents", here.ARN("logs", "log-group:"+t.logGroup()+":*"))
}

func (p *Plan) stepsRole() stack.Role {
	runs := p.folder() + "/runs/*"
	role := stack.Role{Trust: trust("lambda"), Allows: slices.Concat(p.needs.Policy(here), p.needs.Unscoped(), []access.Statement{
		p.writeLogs(),
		access.Allow("KeepProgress", "s3", "GetObject PutObject", inBucket(runs)),
		access.Allow("FindProgress", "s3", "ListBucket", inBucket("")).If("StringLike", "s3:prefix", runs),
	})}
	if p.definition.Timing.Schedule != nil {
		role.Allows = append(role.Allows, access.Allow("FindEarlierRuns", "states", "ListExecutions", p.machineARN()))
	}
	if p.usesFargate() {
		role.Trust, role.Allows = trust("lambda", "ecs-tasks"), append(role.Allows, access.Allow("ReadPackage", "s3", "GetObject", inBucket(stack.Ref(packageInput))))
	}
	if p.SecurityGroups != nil {
		role.Managed = []string{stack.ServicePolicy("AWSLambdaENIManagementAccess")}
	}
	return role
}

// variables leave a query a part of the memory and the disk, whose sizes it could not find out.
func (p *Plan) variables(memoryMB, diskMB int) map[string]string {
	variables := map[string]string{
		"TARN_CATALOG": "glue", "TARN_HOME": "/tmp/tarn", function.RunsVariable: "s3://" + stack.Ref(bucketInput) + "/" + p.folder() + "/runs",
		"TARN_MEMORY_LIMIT": fmt.Sprint(memoryMB*6/10, "MiB"), "TARN_CACHE_LIMIT": fmt.Sprint(diskMB/4, "MiB"),
	}
	for name, url := range p.needs.Connections {
		variables["TARN_CONN_"+strings.ToUpper(name)] = url
	}
	for i, name := range p.needs.Variables {
		variables[name] = stack.Ref(webhookInput(i))
	}
	return variables
}

func (p *Plan) function() stack.Function {
	const disk = 10240
	return stack.Function{
		Name: p.Stack, Role: stack.Ref(roleID), Bucket: stack.Ref(bucketInput), Key: stack.Ref(packageInput), Architecture: architecture(),
		Seconds: graph.Seconds(function.Longest), Memory: p.Memory, Disk: disk, Variables: p.variables(p.Memory, disk),
		Subnets: p.Subnets, SecurityGroups: p.SecurityGroups,
	}
}

func architecture() string { return strings.Replace(runtime.GOARCH, "amd64", "x86_64", 1) }

func (p *Plan) fargate() []stack.Resource {
	const cpu, memory, disk = 4096, 16 << 10, 200
	variables := p.variables(memory, disk<<10)
	variables[function.PackageVariable] = "s3://" + stack.Ref(bucketInput) + "/" + stack.Ref(packageInput)
	return []stack.Resource{
		{ID: clusterID, Spec: stack.Cluster{Name: p.Stack}},
		{ID: starterID, Spec: stack.Role{Trust: trust("ecs-tasks"), Managed: []string{stack.ServicePolicy("AmazonECSTaskExecutionRolePolicy")}}},
		{ID: taskID, After: []string{logsID}, Spec: stack.Task{
			Name: p.Stack, Role: stack.Ref(roleID), StarterRole: stack.Ref(starterID), Container: container, Image: p.Image,
			Command: []string{"tarn", function.Command}, Architecture: strings.ToUpper(architecture()),
			CPU: cpu, Memory: memory, Disk: disk, Variables: variables, LogGroup: p.logGroup(),
		}},
	}
}

func (p *Plan) machineRole() stack.Role {
	role := stack.Role{Trust: trust("states"), Allows: []access.Statement{access.Allow("RunSteps", "lambda", "InvokeFunction", p.functionARN())}}
	for _, statement := range p.needs.Policy(here) {
		if slices.Contains(statement.Action, "sns:Publish") || slices.Contains(statement.Action, "kms:GenerateDataKey") { // a topic may be encrypted
			role.Allows = append(role.Allows, statement)
		}
	}
	if p.usesFargate() {
		role.Allows = append(role.Allows,
			access.Allow("RunLongSteps", "ecs", "RunTask", stack.Ref(taskID)),
			access.Allow("FollowLongSteps", "ecs", "DescribeTasks StopTask", here.ARN("ecs", "task/"+p.Stack+"/*")),
			access.Allow("HearOfLongSteps", "events", "PutRule PutTargets DescribeRule", here.ARN("events", "rule/StepFunctionsGetEventsForECSTaskRule")),
			access.Allow("PassRoles", "iam", "PassRole", stack.Ref(roleID), stack.Ref(starterID)))
	}
	return role
}

func (p *Plan) schedule() ([]stack.Resource, error) {
	timing := p.definition.Timing
	if timing.Trigger != nil {
		return nil, diag.Usage("trigger cannot be deployed, since it would take a change to the bucket's own notifications").In(p.File).
			Try("use a schedule and a wait step, or run this pipeline with tarn serve")
	}
	expression, ok := timing.Schedule.(*timetable.Expression)
	if !ok {
		return nil, nil
	}
	text, err := expression.AWS()
	if err != nil {
		return nil, diag.Usage("%w", err).In(p.File)
	}
	return []stack.Resource{
		{ID: scheduleRoleID, Spec: stack.Role{
			Trust:  trust("scheduler").If("StringEquals", "aws:SourceAccount", stack.Account),
			Allows: []access.Statement{access.Allow("StartRuns", "states", "StartExecution", p.machineARN())},
		}},
		{ID: "Schedule", After: []string{machineID}, Spec: stack.Schedule{
			Name: p.Stack, Role: stack.Ref(scheduleRoleID), Expression: text, Zone: timing.Zone.String(),
			Target: p.machineARN(), Input: `{"time":"<aws.scheduler.scheduled-time>"}`,
		}},
	}, nil
}
