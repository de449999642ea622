package native

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"tarn/internal/diag"
	"tarn/internal/task"
	"tarn/internal/workflow"
)

// ShellOptions are a command, and what it runs with.
type ShellOptions struct {
	Args      []string
	Variables map[string]string // besides those of the process
	Dir       string            // if not the environment's

	tells func(line string) bool // picks the lines that may say why it failed, if not all do
}

// stopPatience is how long a command has to end once it is asked to.
const stopPatience = 5 * time.Second

// Shell runs a command, whose output goes to the step's log. Whether it may is for the caller to decide.
func Shell(ctx context.Context, env task.Env, t *workflow.Task, options ShellOptions) error {
	command := exec.CommandContext(ctx, options.Args[0], options.Args[1:]...)
	if command.Dir = options.Dir; command.Dir == "" {
		command.Dir = env.Path(".")
	}
	for _, variables := range []map[string]string{env.Locations.Connections.Variables, options.Variables} {
		for name, text := range variables {
			command.Env = append(command.Env, name+"="+text)
		}
	}
	output := &lineLog{log: t.Log, tells: options.tells}
	command.Stdout, command.Stderr = output, output
	// A group of its own, so that what it started is stopped with it.
	command.SysProcAttr, command.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, stopPatience
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
	err := runTethered(command)
	if output.flush(); ctx.Err() != nil {
		if command.Process != nil {
			_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // they may all have ended
		}
		return context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &workflow.Failure{Name: "Tarn.CommandFailed", Cause: strings.TrimSuffix("the command ended with "+exit.String()+": "+cmp.Or(output.telling, output.last), ": ")}
	}
	if errors.Is(err, exec.ErrWaitDelay) { // it succeeded, and left something running
		return nil
	}
	return err
}

// runTethered kills a command's group if this process dies first, or it would go on beside the one that a resumed run starts.
// A shell in a group of its own reads a pipe, which ends only then.
func runTethered(command *exec.Cmd) error {
	tether := exec.Command("/bin/sh", "-c", `read group && { read ended || kill -s KILL -- "-$group"; }`)
	tether.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := tether.StdinPipe()
	if err == nil {
		err = tether.Start()
	}
	if err != nil {
		return err
	}
	defer func() { _, _ = pipe.Close(), tether.Wait() }() // the command's outcome is the one that counts
	if err := command.Start(); err != nil {
		return err
	}
	_, _ = fmt.Fprintln(pipe, command.Process.Pid)
	defer func() { _, _ = fmt.Fprintln(pipe) }()
	return command.Wait()
}

func checkShell(_ context.Context, _ task.Env, o ShellOptions) ([]task.Touch, error) {
	if len(o.Args) == 0 {
		return nil, diag.Usage("there is no command")
	}
	return []task.Touch{{Action: "run", What: strings.TrimPrefix(strings.Join(o.Args, " "), "/bin/sh -c ")}}, nil
}

// lineLog passes on whole lines.
type lineLog struct {
	log        func(string)
	keepsBlank bool
	pending    []byte
	last       string
	tells      func(string) bool
	telling    string // the last line that did
}

func (l *lineLog) Write(b []byte) (int, error) {
	const longest = 16 << 10
	for piece := range bytes.SplitAfterSeq(b, []byte("\n")) {
		if l.pending = append(l.pending, piece...); bytes.HasSuffix(piece, []byte("\n")) || len(l.pending) > longest {
			l.flush()
		}
	}
	return len(b), nil
}

func (l *lineLog) flush() {
	if line := strings.TrimRight(string(l.pending), "\r\n"); line != "" || l.keepsBlank && len(l.pending) > 0 {
		if l.last = line; l.tells != nil && l.tells(line) {
			l.telling = line
		}
		l.log(line)
	}
	l.pending = l.pending[:0]
}
