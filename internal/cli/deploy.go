package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tarn/internal/awsapi"
	"tarn/internal/deploy"
	"tarn/internal/diag"
	"tarn/internal/runner"
)

const deployHelp = `Put a pipeline on AWS as one CloudFormation stack: its state machine, tarn itself as its
Lambda function, its schedule, its logs, and a role that allows what its steps touch.
Its tables are in the Glue catalog. Local paths and mounts are refused.

The changes are shown first, and on a terminal you are asked. Other values of --param
give another stack. --emit only prints, and makes no call to AWS.`

// stackFlags are what tarn deploy and tarn destroy take.
type stackFlags struct {
	params      []string
	stack       string
	yes, dryRun bool
}

func (f *stackFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.params, "param", nil, "set a parameter, as `name=value`; repeatable")
	flags.StringVar(&f.stack, "stack-name", "", "the stack's `name` (default from the pipeline's name and --param)")
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the changes, and make none")
}

func (f *stackFlags) target(s *settings, file string) (*deploy.Target, error) {
	params, err := namedValues("--param", f.params)
	if err != nil {
		return nil, err
	}
	return s.target(file, params, f.stack)
}

func (s *settings) target(file string, params map[string]string, stack string) (*deploy.Target, error) {
	if len(s.mounts) > 0 {
		return nil, diag.Usage("a mount is a folder of this machine, which AWS cannot reach").Try("leave out --mount, TARN_MOUNT and mount: in %s", settingsFile)
	}
	return deploy.Find(file, params, stack)
}

// review prints the changes, and asks whoever is there.
func (f *stackFlags) review(ctx context.Context, s *settings, t *deploy.Target) deploy.Review {
	return func(changes []deploy.Change) (bool, error) {
		model, records := []member{{"stack", ""}, {"action", ""}, {"resource", ""}, {"type", ""}}, [][]member(nil)
		for _, c := range changes {
			records = append(records, []member{{"stack", t.Stack}, {"action", c.Action}, {"resource", c.Resource}, {"type", c.Type}})
		}
		if err := s.printRecords(ctx, model, records); err != nil || f.dryRun {
			return false, err
		}
		if f.yes || !term.IsTerminal(int(os.Stdin.Fd())) {
			return true, nil
		}
		fmt.Fprint(os.Stderr, "Make these changes? [y/N] ")
		return untilDone(ctx, func() (bool, error) {
			answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is no
			return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))), nil
		})
	}
}

func (s *settings) cloud() (deploy.Cloud, error) {
	locations, err := s.locations()
	return deploy.Cloud{API: awsapi.New(s.connections.Variables, s.connections.MayReach), Stores: locations.Stores, Tell: s.tell}, err
}

func (s *settings) tellOutcome(t *deploy.Target, outcome deploy.Outcome) {
	switch outcome {
	case deploy.Unchanged:
		s.tell("the stack " + t.Stack + " is up to date")
	case deploy.Declined:
		s.tell("nothing was changed")
	default:
		s.tell(string(outcome) + " the stack " + t.Stack)
	}
}

type deployFlags struct {
	stackFlags
	options                    deploy.Options
	tags, tables               []string
	emit, zip, bucket, account string
}

var emitted = []string{"cloudformation", "terraform", "iam"}

func newDeploy(s *settings) *cobra.Command {
	var f deployFlags
	command := &cobra.Command{
		Use: "deploy FILE", Short: "Put a pipeline on AWS, or print its template or policy", Long: deployHelp,
		Example: "  tarn deploy orders.yaml --param env=uat\n  tarn deploy orders.yaml --emit iam",
		Args:    asInUse,
		RunE:    func(command *cobra.Command, args []string) error { return f.run(command.Context(), s, args[0]) },
	}
	f.register(command)
	flags, o := command.Flags(), &f.options
	flags.StringVar(&f.emit, "emit", "", "only print: `what` is cloudformation, terraform or iam")
	flags.StringVar(&f.zip, "package", "", "only write the function's code to a zip `file`, for an emitted template")
	flags.StringVar(&f.account, "account", "", "the account's `ID`, for the ARNs of --emit iam (default any)")
	flags.StringVar(&f.bucket, "bucket", "", "the bucket for the function's code, by `name` (default tarn-ACCOUNT-REGION, made if missing)")
	flags.StringArrayVar(&f.tags, "tag", nil, "tag the resources, as `key=value`; repeatable")
	flags.StringArrayVar(&f.tables, "table", nil, "where a table is that the pipeline does not make, as `db.table=s3://…`; repeatable")
	flags.StringArrayVar(&o.Read, "read", nil, "also allow reading a `location`; repeatable")
	flags.StringArrayVar(&o.Write, "write", nil, "also allow writing a `location`; repeatable")
	flags.StringArrayVar(&o.Keys, "kms-key", nil, "allow the use of a KMS key, by its `ARN`; repeatable")
	flags.StringArrayVar(&o.Include, "include", nil, "also ship a file or folder, by its `path`; repeatable")
	flags.IntVar(&o.Memory, "memory", deploy.DefaultMemory, "the function's memory in `MB`, with which its cores grow")
	flags.StringVar(&o.Image, "image", "", "an `image` with tarn in it, to run steps with a timeout over 15m on Fargate")
	flags.StringSliceVar(&o.Subnets, "subnets", nil, "the subnets of those steps, and of the function if it has security groups, as `a,b`")
	flags.StringSliceVar(&o.SecurityGroups, "security-groups", nil, "put the function and those steps in security groups, as `a,b`")
	flags.BoolVar(&o.PublicIP, "public-ip", false, "give those steps a public address, for subnets with no NAT")
	complete(command, "emit", emitted...)
	return command
}

func (f *deployFlags) parse() (err error) {
	var problems [2]error
	f.options.Tags, problems[0] = namedValues("--tag", f.tags)
	f.options.Tables, problems[1] = namedValues("--table", f.tables)
	f.bucket = strings.TrimSuffix(strings.TrimPrefix(f.bucket, "s3://"), "/")
	switch {
	case f.emit != "" && !slices.Contains(emitted, f.emit):
		return diag.Usage("--emit %s is not supported", diag.Quote(f.emit)).Try("use cloudformation, terraform or iam")
	case strings.Contains(f.bucket, "/"):
		return diag.Usage("--bucket takes a bucket's name, with no folder")
	case f.bucket != "" && f.emit+f.zip != "":
		return diag.Usage("--bucket is for deploying").Try("an emitted template takes the bucket as a parameter")
	case f.account != "" && (f.emit != "iam" || !regexp.MustCompile(`^\d{12}$`).MatchString(f.account)):
		return diag.Usage("--account takes twelve digits, and is for --emit iam")
	}
	return errors.Join(problems[:]...)
}

func (f *deployFlags) run(ctx context.Context, s *settings, file string) error {
	if err := f.parse(); err != nil {
		return err
	}
	target, err := f.target(s, file)
	if err != nil {
		return err
	}
	plan, err := f.plan(ctx, s, target)
	if err != nil {
		return err
	}
	if f.emit+f.zip != "" {
		return f.print(s, plan)
	}
	cloud, err := s.cloud()
	if err != nil {
		return err
	}
	outcome, err := cloud.Deploy(ctx, plan, f.bucket, s.connections.Variables, f.review(ctx, s, target))
	if err == nil {
		s.tellOutcome(target, outcome)
	}
	return err
}

// plan looks for other people's tables in Glue; or, where it may not call AWS, in the catalog of this machine.
func (f *deployFlags) plan(ctx context.Context, s *settings, t *deploy.Target) (plan *deploy.Plan, err error) {
	if s.catalogKind = "glue"; f.emit+f.zip != "" {
		s.catalogKind = "local"
	}
	err = s.withRunner(func(r *runner.Runner) error {
		plan, err = t.Plan(ctx, f.options, r)
		return err
	})
	return plan, err
}

func (f *deployFlags) print(s *settings, plan *deploy.Plan) error {
	var text string
	if f.emit == "iam" {
		var notes []string
		text, notes = plan.Policy(s.region(), f.account)
		for _, note := range notes {
			s.note(note)
		}
	} else if model, err := plan.Model(); err != nil {
		return err
	} else if f.emit == "terraform" {
		text = model.Terraform()
	} else if f.emit != "" {
		text = model.CloudFormation()
	}
	if f.zip != "" {
		if err := writePackage(plan, f.zip); err != nil {
			return err
		}
	}
	_, err := fmt.Fprint(stdout{}, text)
	return err
}

func writePackage(plan *deploy.Plan, path string) error {
	code, err := plan.Package()
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(code.Write(file), file.Close())
}
