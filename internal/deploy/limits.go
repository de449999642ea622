package deploy

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"tarn/internal/definition/graph"
	"tarn/internal/deploy/access"
	"tarn/internal/deploy/function"
	"tarn/internal/deploy/stack"
	"tarn/internal/diag"
	"tarn/internal/task/native"
)

// The memory of a function, in MB. A new account's functions may have no more than the default.
const (
	DefaultMemory           = 3008
	leastMemory, mostMemory = 512, 10240
)

// cutShort tells of the steps that Lambda would stop before their timeouts do. A timeout is only a bound, so they are deployed like those that have none.
func (p *Plan) cutShort() (notes []string) {
	note := func(step graph.Step, most time.Duration, fix string) {
		notes = append(notes, fmt.Sprintf("step %s may take %s, but Lambda stops it after 15 minutes; if it needs longer, %s", diag.Quote(step.Name), most, fix))
	}
	runsOnFargate := false
	for _, step := range p.definition.Graph.Steps {
		if isLong(step) && !p.isOnFargate(step) {
			note(step, step.Timeout, "give --image and --subnets to run it on Fargate")
		}
		runsOnFargate = runsOnFargate || step.Resource == native.RunResource && p.isOnFargate(step)
	}
	for _, step := range p.nested {
		wait, _ := step.Parameters.(native.WaitOptions)
		if most := max(step.Timeout, wait.Timeout); most > function.Longest && !runsOnFargate {
			note(step, most, "move it to "+p.File+", or put the step that runs its pipeline on Fargate")
		}
	}
	return notes
}

func (p *Plan) checkCompute() error {
	switch {
	case p.Memory < leastMemory || p.Memory > mostMemory:
		return diag.Usage("--memory takes %d to %d MB", leastMemory, mostMemory)
	case p.Image != "" && !p.usesFargate():
		return diag.Usage("--image is for steps with a timeout over 15m, and there is none")
	case p.Image == "" && p.PublicIP:
		return diag.Usage("--public-ip needs --image")
	case p.Subnets == nil && (p.Image != "" || p.SecurityGroups != nil):
		return diag.Usage("--image and --security-groups need --subnets")
	case p.Subnets != nil && p.Image == "" && p.SecurityGroups == nil:
		return diag.Usage("--subnets needs --security-groups for the function, or --image for long steps")
	}
	return nil
}

// What IAM allows, in bytes and in policies to a role.
const largestInline, largestManaged, mostManaged = 10240, 6144, 10

// sizeOf is that of a value's JSON, once its references are filled in.
func sizeOf(value any) int {
	const longestBucket = 63
	text := strings.ReplaceAll(stack.JSON(value, ""), stack.Ref(bucketInput), strings.Repeat("b", longestBucket))
	return len(located(strings.ReplaceAll(text, stack.Ref(packageInput), strings.Repeat("k", 128)), "ap-southeast-1", "111122223333"))
}

// makeRoom moves what a role allows to policies of their own, if it is too much for the role itself.
func makeRoom(role *stack.Role) (policies []stack.Resource) {
	if sizeOf(access.Policy(role.Allows...)) <= largestInline {
		return nil
	}
	for i, document := range access.Split(role.Allows, func(d access.Document) bool { return sizeOf(d) <= largestManaged }) {
		id := fmt.Sprint("StepsPolicy", i+1)
		policies, role.Managed = append(policies, stack.Resource{ID: id, Spec: stack.Policy{Document: document}}), append(role.Managed, stack.Ref(id))
	}
	role.Allows = nil
	return policies
}

// checkSizes refuses what AWS would, halfway through making the stack.
func checkSizes(role stack.Role, code stack.Function, machine object) error {
	var problems []error
	check := func(what string, size, limit int, unit, fix string) {
		if size > limit {
			problems = append(problems, diag.Usage("%s would take %d %s, and AWS allows %d", what, size, unit, limit).Try("%s", fix))
		}
	}
	check("the role", len(role.Managed), mostManaged, "policies", "give --read or --write a folder that takes in many of the locations, or split the pipeline")
	check("the function's variables", sizeOf(code.Variables), 4096, "bytes", "put each connection's whole URL in a secret")
	check("the state machine", sizeOf(machine), 1<<20, "bytes", "split the pipeline")
	return errors.Join(problems...)
}
