package native

import (
	"archive/zip"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"tarn/internal/diag"
	"tarn/internal/gluescript"
	"tarn/internal/gluescript/awsglue"
	"tarn/internal/gluescript/boto3"
	"tarn/internal/gluescript/frame"
	"tarn/internal/store"
	"tarn/internal/task"
	"tarn/internal/workflow"
)

// ScriptNotes is the folder, in a run's scratch, where scripts note how far they have come.
const ScriptNotes = "scripts"

// maxScriptLines keeps a script from filling the disk with its log.
const maxScriptLines = 250_000

// ScriptOptions are one run of a Glue job script or a PySpark script.
type ScriptOptions struct {
	File string // a URL, or a path as the process spells it
	Job  string
	// Arguments are names, with or without their dashes, and values. Of two with one name, the later counts.
	Arguments [][2]string
	Backfill  bool
	// Checking says that nothing will run, so a connection need not be defined yet.
	Checking bool
}

// Sort puts the arguments in an order that is the same for each try.
func (o *ScriptOptions) Sort() {
	slices.SortStableFunc(o.Arguments, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
}

func (o ScriptOptions) load(ctx context.Context, env task.Env, token string) (*gluescript.Script, error) {
	arguments := map[string]string{
		"JOB_NAME": o.Job, "JOB_ID": "j_" + store.Digest(o.Job), "JOB_RUN_ID": "jr_" + token,
		"TempDir": filepath.Join(env.Scratch, "temporary") + "/", awsglue.BookmarkOption: "job-bookmark-disable",
	}
	for _, pair := range o.Arguments {
		arguments[strings.TrimPrefix(pair[0], "--")] = pair[1]
	}
	if o.Backfill {
		arguments[awsglue.BookmarkOption] = "job-bookmark-disable"
	}
	text, err := readSource(ctx, env, o.File)
	if err != nil {
		return nil, diag.Usage("cannot read the script: %w", err).In(o.File)
	}
	modules := &modules{env: env, archives: map[string]*zip.Reader{}, extra: strings.FieldsFunc(arguments["extra-py-files"], func(r rune) bool { return r == ',' })}
	if !strings.Contains(o.File, "://") {
		modules.extra = append(modules.extra, filepath.Dir(o.File))
	}
	return gluescript.Load(ctx, gluescript.Source{Name: o.File, Text: text, Arguments: arguments, Module: func(name string) (string, []byte, error) {
		return modules.find(ctx, name)
	}})
}

// CheckScript lists what is outside the subset, or else what the script would touch.
func CheckScript(ctx context.Context, env task.Env, o ScriptOptions) (all []task.Touch, _ error) {
	script, err := o.load(ctx, env, "check")
	if err != nil {
		return nil, err
	}
	mounted := env.Locations.Connections.Mounted
	for _, touch := range script.Touches {
		found, err := touches(env, touch.Verb, touch.Location)
		_, _, isTable := env.Locations.DatabaseTable(touch.Location)
		switch {
		case strings.HasPrefix(touch.Location, "file "):
			found = []task.Touch{{Action: touch.Verb, What: touch.Location}}
		case touch.Verb == "call" || strings.HasPrefix(touch.Location, "secret "):
			found = []task.Touch{{Action: touch.Verb, What: touch.Location, Real: !mounted}}
		case strings.HasPrefix(touch.Location, "JDBC ") || strings.HasPrefix(touch.Location, "…"):
			found = []task.Touch{{Action: touch.Verb, What: touch.Location, Real: !mounted || touch.Location[0] == 'J'}}
		case err != nil && (strings.Contains(touch.Location, "…") || o.Checking && (isTable || !mounted)):
			// Only the run can tell, or the settings may be made before it.
			found = []task.Touch{{Action: touch.Verb, What: touch.Location, Real: isTable || !mounted}}
		case err != nil:
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// Script runs a script. What one try of the task has written, the next does not write again.
func Script(ctx context.Context, env task.Env, t *workflow.Task, o ScriptOptions) error {
	env = env.For(t)
	script, err := o.load(ctx, env, t.Token)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var lines atomic.Int64
	counted := func(log func(string)) func(string) {
		return func(line string) {
			if log(line); lines.Add(1) == maxScriptLines {
				stop(diag.New("the script passed the limit of %s of output", diag.Count(maxScriptLines, "line")).Try("look for a loop that never ends"))
			}
		}
	}
	stdout, stderr := &lineLog{log: counted(t.Print), keepsBlank: true}, &lineLog{log: counted(t.Log)}
	defer stdout.flush()
	defer stderr.flush()
	aws, calls := env.AWS(env), 0
	return script.Run(ctx, gluescript.Env{
		Env:    frame.Env{Env: env.CopyEnv(), Token: t.Token, Scratch: filepath.Join(env.Scratch, ScriptNotes)},
		Stdout: stdout, Stderr: stderr,
		Glue: awsglue.Run{
			Wrote: t.Count,
			Bookmarks: func(job string) (string, error) {
				if env.Jobs == "" {
					return "", diag.Usage("job bookmarks need a lasting TARN_HOME")
				}
				return filepath.Join(env.Jobs, strings.ReplaceAll(url.PathEscape(job), ".", "%2E")), nil
			},
			Bookmarked: func(name, folder string) {
				if env.Bookmarked != nil {
					env.Bookmarked(env.Locations, name, folder)
				}
			},
		},
		AWS: boto3.Run{Call: func(ctx context.Context, service, action string, in json.RawMessage) (json.RawMessage, error) {
			calls++
			call := *t
			call.Resource, call.Input, call.Token = "arn:aws:states:::aws-sdk:"+service+":"+action, in, store.Digest(fmt.Sprint(t.Token, calls))
			return aws(ctx, &call)
		}},
	})
}
