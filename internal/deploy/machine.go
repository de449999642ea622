package deploy

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"tarn/internal/definition/graph"
	"tarn/internal/deploy/function"
	"tarn/internal/deploy/stack"
	"tarn/internal/task/native"
)

type object = map[string]any

// The deployed machine is the one that tarn run interprets, with each of its tasks turned into a call of the
// function, and with a few states before it. What its steps share is in the variable $run.

func (p *Plan) machine() (object, error) {
	var machine object
	if err := json.Unmarshal(p.definition.Machine, &machine); err != nil {
		return nil, err
	}
	states, g := machine["States"].(object), p.definition.Graph
	p.steps(states)
	for _, notice := range g.OnSuccess {
		p.notice(notice, states, object{})
	}
	failed := "~failed"
	for _, notice := range slices.Backward(g.OnFailure) {
		p.notice(notice, states, object{"failure.$": "$.failure"})
		failed = notice.Name
	}
	p.addOpening(states, machine["StartAt"].(string), failed)
	machine["StartAt"], machine["Comment"] = "~start", "The pipeline "+p.Name+". Its input is {}, or {\"date\": \"2030-01-31\"} to backfill."
	return machine, nil
}

// steps finds the branch of each, within any stages.
func (p *Plan) steps(states object) {
	all := p.definition.Graph.Steps
	for _, state := range states {
		branches, _ := state.(object)["Branches"].([]any)
		for _, branch := range branches {
			inner := branch.(object)["States"].(object)
			if i := slices.IndexFunc(all, func(s graph.Step) bool { return inner[s.Name] != nil }); i >= 0 {
				p.step(all[i], branch.(object))
			} else {
				p.steps(inner)
			}
		}
	}
}

func (p *Plan) addOpening(states object, first, failed string) {
	params := object{}
	for name, value := range p.Params {
		params[name] = value
	}
	states["~start"] = object{"Type": "Pass", "Next": function.Begin, "Assign": object{"run": object{
		"file": p.entry, "params": params, "execution.$": "$$.Execution.Id", "started.$": "$$.Execution.StartTime", "date.$": "$$.Execution.StartTime",
	}}}
	begin := object{
		"Type": "Task", "Assign": object{"run.$": "$.Payload.run"}, "OutputPath": "$.Payload", "Next": "~turn",
		"Catch": []any{object{"ErrorEquals": []string{"States.ALL"}, "Next": "~unbegun"}},
	}
	p.invoke(begin, function.Begin, object{"input.$": "$$.Execution.Input"})
	states[function.Begin] = begin
	states["~unbegun"] = object{"Type": "Pass", "Next": failed, "Parameters": object{
		"failure": object{"Step": function.Begin, "Error.$": "$.Error", "Cause.$": "$.Cause"},
	}}
	states["~turn"] = object{"Type": "Choice", "Default": first, "Choices": []object{
		{"Variable": "$.skip", "BooleanEquals": true, "Next": "~overlapped"},
		{"Variable": "$.pause", "NumericGreaterThan": 0, "Next": "~queued"},
	}}
	states["~queued"] = object{"Type": "Wait", "SecondsPath": "$.pause", "Next": function.Begin}
	states["~overlapped"] = object{"Type": "Pass", "Result": object{"skipped": "an earlier run was still going"}, "End": true}
}

// invoke turns a state into a call of the function. What the service itself fails at is retried apart from the step's own attempts.
func (p *Plan) invoke(state object, name string, payload object) {
	payload["version"], payload["step"], payload["run.$"] = function.Version, name, "$run"
	state["Resource"] = "arn:" + stack.Partition + ":states:::lambda:invoke"
	state["Parameters"] = object{"FunctionName": p.functionARN(), "Payload": payload}
	state["TimeoutSeconds"] = graph.Seconds(function.Longest + time.Minute) // the function keeps the step's own limit
	retryFirst(state, "Lambda.ServiceException", "Lambda.AWSLambdaException", "Lambda.SdkClientException", "Lambda.ClientExecutionTimeoutException",
		"Lambda.TooManyRequestsException", "Lambda.ResourceNotReadyException", "Lambda.ResourceConflictException")
}

func retryFirst(state object, errors ...string) {
	own, _ := state["Retry"].([]any)
	state["Retry"] = append([]any{object{"ErrorEquals": errors, "IntervalSeconds": 2, "MaxAttempts": 7, "BackoffRate": 2}}, own...)
}

func isLong(step graph.Step) bool {
	return step.Timeout > function.Longest && step.Resource != native.WaitResource
}

func (p *Plan) isOnFargate(step graph.Step) bool { return p.Image != "" && isLong(step) }

func (p *Plan) step(step graph.Step, branch object) {
	states := branch["States"].(object)
	state := states[step.Name].(object)
	switch wait, isWait := step.Parameters.(native.WaitOptions); {
	case isWait && wait.For == "":
		states[step.Name] = object{"Type": "Wait", "Seconds": graph.Seconds(wait.Timeout), "Next": state["Next"]}
		delete(states, "~caught "+step.Name) // Step Functions refuses a state that cannot be reached
		delete(states, "~failed "+step.Name)
	case isWait:
		since, arrived, pause := "~since "+step.Name, "~arrived "+step.Name, "~pause "+step.Name
		p.invoke(state, step.Name, object{"since.$": "$since"})
		states[since] = object{"Type": "Pass", "Assign": object{"since.$": "$$.State.EnteredTime"}, "Next": branch["StartAt"]}
		states[arrived] = object{"Type": "Choice", "Default": state["Next"], "Choices": []object{{"Variable": "$.pause", "NumericGreaterThan": 0, "Next": pause}}}
		states[pause] = object{"Type": "Wait", "SecondsPath": "$.pause", "Next": step.Name}
		branch["StartAt"], state["Next"], state["OutputPath"] = since, arrived, "$.Payload"
		delete(state, "ResultPath")
	case p.isOnFargate(step):
		p.runTask(state, step)
	default:
		p.invoke(state, step.Name, object{})
	}
}

func (p *Plan) runTask(state object, step graph.Step) {
	const toStart = 10 * time.Minute // for finding a machine and pulling the image
	network := object{"Subnets": p.Subnets, "AssignPublicIp": "DISABLED"}
	if p.PublicIP {
		network["AssignPublicIp"] = "ENABLED"
	}
	if p.SecurityGroups != nil {
		network["SecurityGroups"] = p.SecurityGroups
	}
	state["Resource"], state["TimeoutSeconds"] = "arn:"+stack.Partition+":states:::ecs:runTask.sync", graph.Seconds(step.Timeout+toStart)
	state["Parameters"] = object{
		"LaunchType": "FARGATE", "Cluster": stack.Ref(clusterID), "TaskDefinition": stack.Ref(taskID),
		"NetworkConfiguration": object{"AwsvpcConfiguration": network},
		"Overrides": object{"ContainerOverrides": []object{{"Name": container, "Environment": []object{
			{"Name": function.StepVariable, "Value": step.Name}, {"Name": function.RunVariable, "Value.$": "States.JsonToString($run)"},
		}}}},
	}
	retryFirst(state, "ECS.AmazonECSException", "ECS.ServerException")
}

// notice leaves SNS to Step Functions, so that it is told even of a function that cannot start.
// But Step Functions reaches no other region, so a topic that it fails on is left to the function.
func (p *Plan) notice(action graph.Action, states, payload object) {
	state := states[action.Name].(object)
	if action.Resource == native.WebhookResource {
		p.invoke(state, action.Name, payload)
		return
	}
	again, byFunction := "~again "+action.Name, maps.Clone(state)
	p.invoke(byFunction, action.Name, payload)
	states[again], state["Catch"] = byFunction, []object{{"ErrorEquals": []string{"States.ALL"}, "ResultPath": nil, "Next": again}}
	parameters := state["Parameters"].(object)
	parameters["Message.$"] = strings.Replace(parameters["Message.$"].(string), "'"+p.dates.Spell("yyyy-MM-dd")+"'", "$run.date", 1)
	state["Resource"] = strings.Replace(action.Resource, ":aws:", ":"+stack.Partition+":", 1)
}
