package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tarn/internal/awsapi"
	"tarn/internal/diag"
	"tarn/internal/pause"
	"tarn/internal/store/mount"
)

// Cloud is an account, in one region.
type Cloud struct {
	API    *awsapi.Client
	Stores *mount.Resolver
	// Tell hears of progress.
	Tell func(text string)
}

// ErrNotDeployed is for a target that has no stack.
var ErrNotDeployed = errors.New("there is no stack")

// form is the arguments of a call.
type form awsapi.Object

func (f form) addList(list, keyName, valueName string, values map[string]string) {
	for i, key := range slices.Sorted(maps.Keys(values)) {
		member := fmt.Sprintf("%s.member.%d.", list, i+1)
		f[member+keyName], f[member+valueName] = key, values[key]
	}
}

// formation calls CloudFormation, and decodes the result into out unless that is nil.
func (c Cloud) formation(ctx context.Context, action string, arguments form, out any) error {
	service := awsapi.Service{Name: "CloudFormation", ID: "CLOUDFORMATION", Prefix: "cloudformation", Version: "2010-05-15"}
	return c.API.CallXML(ctx, service, action, arguments, out)
}

// described is a stack as it stands.
type described struct {
	ID         string                                          `xml:"StackId"`
	Status     string                                          `xml:"StackStatus"`
	Reason     string                                          `xml:"StackStatusReason"`
	Parameters []struct{ ParameterKey, ParameterValue string } `xml:"Parameters>member"`
	Tags       []struct{ Key, Value string }                   `xml:"Tags>member"`
}

// value returns a parameter or a tag.
func (d *described) value(name string) string {
	values := map[string]string{}
	for _, p := range d.Parameters {
		values[p.ParameterKey] = p.ParameterValue
	}
	for _, t := range d.Tags {
		values[t.Key] = t.Value
	}
	return values[name]
}

// locate puts an ARN in the stack's account and region.
func (d *described) locate(arn string) string {
	parts := append(strings.Split(d.ID, ":"), make([]string, 4)...)
	return located(arn, parts[3], parts[4])
}

// unmade is the status of a stack that only a change set has named.
const unmade = "REVIEW_IN_PROGRESS"

// describe takes a stack's name, or its ID, by which it is known even once it is deleted.
func (c Cloud) describe(ctx context.Context, name string) (*described, error) {
	var result struct {
		Stacks []described `xml:"Stacks>member"`
	}
	err := c.formation(ctx, "DescribeStacks", form{"StackName": name}, &result)
	if refusal, ok := errors.AsType[*awsapi.Error](err); ok && strings.Contains(refusal.Message, "does not exist") || err == nil && len(result.Stacks) == 0 {
		return nil, fmt.Errorf("%w %s", ErrNotDeployed, name)
	} else if err != nil {
		return nil, err
	}
	return &result.Stacks[0], nil
}

// stackOf refuses a stack that is not this pipeline's, whatever its name.
func (c Cloud) stackOf(ctx context.Context, t *Target) (*described, error) {
	found, err := c.describe(ctx, t.Stack)
	switch {
	case err != nil:
		return nil, err
	case found.Status == unmade:
		return nil, fmt.Errorf("%w %s", ErrNotDeployed, t.Stack)
	case found.value(pipelineTag) != t.tag():
		return nil, diag.New("the stack %s was not made by tarn deploy for the pipeline %s", t.Stack, diag.Quote(t.Name)).Try("give another --stack-name")
	}
	return found, nil
}

// poll asks until it is done, less and less often.
func poll(ctx context.Context, ask func() (done bool, err error)) error {
	for wait := 100 * time.Millisecond; ; wait = min(2*wait, 3*time.Second) {
		if done, err := ask(); done || err != nil {
			return err
		}
		if err := pause.For(ctx, wait); err != nil {
			return err
		}
	}
}

// await waits until a stack is at rest, and says why if that is not in the wanted status.
func (c Cloud) await(ctx context.Context, t *Target, id, wanted string) error {
	var now *described
	err := poll(ctx, func() (done bool, err error) {
		now, err = c.describe(ctx, id)
		return err == nil && !strings.HasSuffix(now.Status, "_IN_PROGRESS"), err
	})
	if err != nil || now.Status == wanted {
		return err
	}
	var history struct {
		Events []struct {
			Resource string `xml:"LogicalResourceId"`
			Status   string `xml:"ResourceStatus"`
			Reason   string `xml:"ResourceStatusReason"`
		} `xml:"StackEvents>member"`
	}
	problems := []error{c.formation(ctx, "DescribeStackEvents", form{"StackName": id}, &history)}
	for _, e := range history.Events { // from the last, back to where this change began
		if e.Resource == t.Stack && e.Status == strings.Replace(wanted, "COMPLETE", "IN_PROGRESS", 1) {
			break
		} else if strings.HasSuffix(e.Status, "_FAILED") && !strings.HasSuffix(e.Reason, " cancelled") {
			problems = append(problems, errors.New(e.Resource+": "+e.Reason))
		}
	}
	slices.Reverse(problems)
	return errors.Join(errors.New(strings.TrimSuffix("the stack "+t.Stack+" ended as "+now.Status+": "+now.Reason, ": ")), errors.Join(problems...))
}
