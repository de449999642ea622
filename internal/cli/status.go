package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"

	"tarn/internal/dataset"
	"tarn/internal/diag"
)

// status is standard error while a job runs: its notes and, on a terminal, a progress bar.
type status struct {
	progress *dataset.Progress // nil if there is no bar
	stop     func()
	redact   func(string) string

	mu    sync.Mutex
	drawn bool
}

func (s *settings) newStatus(wantsBar bool) *status {
	status := &status{stop: func() {}, redact: s.connections.Redact}
	if wantsBar && canRedraw(os.Stderr) {
		status.animate()
	}
	return status
}

// note is for when no job is running.
func (s *settings) note(text string) { s.newStatus(false).note(text) }

func canRedraw(out *os.File) bool {
	return term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
}

// animate keeps a bar up to date until stop.
func (s *status) animate() {
	s.progress = &dataset.Progress{}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	s.stop = func() {
		close(stopping)
		<-stopped
	}
	go func() {
		defer close(stopped)
		stage, since := "", time.Now()
		for tick := time.Tick(150 * time.Millisecond); ; {
			select {
			case <-stopping:
				return
			case now := <-tick:
				current, done, total := s.progress.Now()
				if current != stage && stage != "" {
					since = now
				}
				stage = current
				width, _, _ := term.GetSize(int(os.Stderr.Fd()))
				s.draw(progressLine(stage, done, total, now.Sub(since), width))
			}
		}
	}()
}

// progressLine fits a bar and its figures to a terminal's width.
func progressLine(stage string, done, total int64, elapsed time.Duration, width int) string {
	if total == 0 {
		return ""
	}
	figures := fmt.Sprintf("%3d%%  %s of %s", done*100/total, diag.Size(done), diag.Size(total))
	if done > 0 && done < total && elapsed > 0 {
		left := time.Duration(float64(elapsed) * float64(total-done) / float64(done))
		figures += fmt.Sprintf("  %s/s  %s left", diag.Size(int64(float64(done)/elapsed.Seconds())), left.Round(time.Second))
	}
	if width <= 0 {
		width = 80
	}
	cells := min(width-len(stage)-len(figures)-3, 30)
	if cells < 5 {
		line := stage + " " + figures
		return line[:min(len(line), width-1)]
	}
	filled := int(done * int64(cells) / total)
	return stage + " " + strings.Repeat("█", filled) + strings.Repeat("░", cells-filled) + " " + figures
}

func (s *status) draw(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.drawn || line != "" {
		fmt.Fprint(os.Stderr, "\r", line, "\x1b[K")
	}
	s.drawn = line != ""
}

func (s *status) note(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	s.drawn = false
	fmt.Fprintln(os.Stderr, "note:", printable(s.redact(text)))
}

// pause takes the bar away until there is more progress.
func (s *status) pause() {
	s.progress.Report("", 0, 0)
	s.draw("")
}

func (s *status) close() {
	s.stop()
	s.draw("")
}

// printable keeps a name from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// tell is for progress, which --quiet hides.
func (s *settings) tell(text string) {
	if !s.quiet {
		fmt.Fprintln(os.Stderr, printable(text))
	}
}
