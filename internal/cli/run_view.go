package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"tarn/internal/diag"
	"tarn/internal/workflow/journal"
	"tarn/internal/workflow/runs"
)

const liveRows = 10

// runView shows a run as lines. On a terminal, the steps under way are kept up to date below those.
type runView struct {
	out         *os.File
	printed     io.Writer // if set, it gets what scripts print
	quiet, live bool
	label       func() string // starts each line

	mu      sync.Mutex
	steps   runs.Steps
	running []*runs.Step
	id      string
	began   time.Time
	drawn   int
	closed  chan struct{}
}

// newLogView shows one of several runs that share the output.
func newLogView(out *os.File, quiet bool, label func() string) *runView {
	return &runView{out: out, quiet: quiet, label: label, steps: runs.Steps{Forget: true}, closed: make(chan struct{})}
}

func newRunView(out *os.File, quiet bool) *runView {
	v := newLogView(out, quiet, func() string { return "" })
	if v.live = !quiet && canRedraw(out); v.live {
		go v.animate()
	}
	return v
}

func (v *runView) animate() {
	for tick, frame := time.Tick(100*time.Millisecond), 0; ; frame++ {
		select {
		case <-v.closed:
			return
		case now := <-tick:
			width, _, _ := term.GetSize(int(v.out.Fd()))
			v.mu.Lock()
			lines := liveLines(v.running, now, frame, width)
			v.print(strings.Join(lines, ""))
			v.drawn = len(lines)
			v.mu.Unlock()
		}
	}
}

// liveLines never wrap, so that they can be counted and erased.
func liveLines(running []*runs.Step, now time.Time, frame, width int) (lines []string) {
	if width <= 1 {
		width = 80
	}
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	for _, step := range running[:min(len(running), liveRows)] {
		line := fmt.Sprintf("%c %s  %s", spinner[frame%len(spinner)], oneLine(step.Name), now.Sub(step.Started).Truncate(time.Second))
		lines = append(lines, runewidth.Truncate(line, width-1, "…")+"\n")
	}
	if more := len(running) - liveRows; more > 0 {
		lines = append(lines, runewidth.Truncate(fmt.Sprintf("  and %d more", more), width-1, "…")+"\n")
	}
	return lines
}

// print writes in the place of the live lines.
func (v *runView) print(text string) {
	if v.drawn > 0 {
		text, v.drawn = fmt.Sprintf("\r\x1b[%dA\x1b[J%s", v.drawn, text), 0
	}
	if text != "" {
		_, _ = v.out.WriteString(text) // a run does not fail for want of an audience
	}
}

func (v *runView) note(text string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.print(oneLine(v.label()) + "note: " + printable(text) + "\n")
}

// tell says something of the run as a whole.
func (v *runView) tell(text string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.say(false, "run "+v.id, text)
}

func (v *runView) close() {
	close(v.closed)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.running = nil
	v.print("")
}

func (v *runView) observe(e journal.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	step := v.steps.Add(e)
	if step != nil && step.Status != runs.Running {
		v.running = slices.DeleteFunc(v.running, func(s *runs.Step) bool { return s == step })
	}
	switch {
	case e.Kind == journal.Begin:
		v.id, v.began = e.Label, e.Time
		v.say(false, "run "+v.id, "started")
	case e.Kind == journal.End && v.id != "":
		v.say(false, "run "+v.id, strings.ToLower(e.Status)+" in "+diag.Duration(e.Time.Sub(v.began)))
	case step == nil:
	case e.Printed && v.printed != nil:
		v.print("")
		_, _ = io.WriteString(v.printed, e.Text+"\n") // the run's log has it too
	case e.Kind == journal.Log || e.Kind == journal.Retry:
		v.say(true, step.Name, step.Tell(e))
	case !step.Shown() || !slices.Contains([]string{"Task", "Wait", "Map"}, step.Type):
	case e.Kind == journal.Start && step.Status == runs.Running && v.live:
		v.running = append(v.running, step)
	case step.Status == runs.Failed || !strings.Contains(step.Name, "]/"): // a Map state speaks for its items
		v.say(step.Status == runs.Failed, step.Name, step.Tell(e))
	}
}

func (v *runView) say(evenIfQuiet bool, name, text string) {
	if evenIfQuiet || !v.quiet {
		v.print(labelled(v.label()+name+": ", text))
	}
}

// labelled starts each line of a text with a label.
func labelled(label, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(oneLine(label) + printable(strings.TrimRight(line, "\r\n")) + "\n")
	}
	return out.String()
}
