// Package runs keeps runs in a folder, which many processes may share.
//
// Each run has a folder with one journal of JSON lines: a header, and then events. The
// process that is running it holds a lock on that file, which the system frees when the
// process dies; so a journal that has no end and no lock is that of a killed run. An
// event is one write, and a last line with no line feed was torn and does not count.
package runs

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"tarn/internal/diag"
	"tarn/internal/flock"
	"tarn/internal/workflow/journal"
)

const (
	version     = 1
	journalName = "journal.jsonl"
	cancelName  = "cancel"
	scratchName = "scratch"
)

// The statuses of runs and steps. Only a step can be skipped or stopped.
const (
	Running   = "RUNNING"
	Succeeded = "SUCCEEDED"
	Failed    = "FAILED"
	Skipped   = "SKIPPED"
	Stopped   = "STOPPED"
)

// The errors of runs that did not fail by themselves.
const (
	Interrupted = "Run.Interrupted"
	Cancelled   = "Run.Cancelled"
	Killed      = "Run.Killed"
)

// Store is the folder.
type Store struct{ Dir string }

// Header is what never changes about a run.
type Header struct {
	Version int             `json:"version"`
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	File    string          `json:"file"`
	Started time.Time       `json:"started"`
	Request json.RawMessage `json:"request"` // whatever it takes to resume
}

// Run is a run as it is now.
type Run struct {
	Header
	End journal.Event // for one that is running, only its Status
}

// Worked returns for how long the run has been going, without its waits to be resumed if it has ended and recorded that.
func (r *Run) Worked(now time.Time) time.Duration {
	if r.End.Status == Running {
		return now.Sub(r.Started)
	}
	return cmp.Or(r.End.Worked, max(r.End.Time.Sub(r.Started), 0))
}

// NewID names a run.
func NewID(now time.Time) string {
	return now.UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:8])
}

func (s Store) path(id, name string) string { return filepath.Join(s.Dir, id, name) }

// Scratch returns a folder of the run's own, which exists during its sessions and lasts until it succeeds.
func (s Store) Scratch(id string) string { return s.path(id, scratchName) }

// List returns the runs, newest first, and the errors of those that cannot be read.
func (s Store) List() (list []Run, _ error) {
	ids, err := s.ids()
	problems := []error{err}
	for _, id := range ids {
		if run, err := s.Get(id); err == nil {
			list = append(list, run)
		} else if !errors.Is(err, ErrNoRun) {
			problems = append(problems, err)
		}
	}
	slices.SortFunc(list, func(a, b Run) int { return newestFirst(&a, &b) })
	return list, errors.Join(problems...)
}

// ErrNoRun is the error of an ID that names none.
var ErrNoRun = errors.New("there is no run")

func (s Store) open(id string, flag int) (*os.File, *bufio.Reader, Header, error) {
	var header Header
	missing := func() error { return diag.Usage("%w %s", ErrNoRun, diag.Quote(id)).Try("tarn runs ls lists them") }
	if id != filepath.Base(id) || !filepath.IsLocal(id) {
		return nil, nil, header, missing()
	}
	file, err := os.OpenFile(s.path(id, journalName), flag, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		err = missing()
	}
	if err != nil {
		return nil, nil, header, err
	}
	lines := bufio.NewReader(file)
	line, err := lines.ReadBytes('\n')
	switch {
	case errors.Is(err, io.EOF): // it is just being made, or died then
		err = missing()
	case err != nil:
	case json.Unmarshal(line, &header) != nil && header.Version <= version || header.Version == 0:
		err = damaged(file, 1)
	case header.Version > version:
		err = diag.New("this run was recorded by a later version of tarn").In(file.Name()).Try("upgrade tarn")
	}
	if err != nil {
		return nil, nil, header, errors.Join(err, file.Close())
	}
	return file, lines, header, nil
}

func damaged(file *os.File, line int64) error {
	return diag.New("the journal is damaged").At(diag.Place{File: file.Name(), Line: line}).Try("remove its folder, and start a new run")
}

// Get looks at a run, without reading all its journal.
func (s Store) Get(id string) (Run, error) {
	file, _, header, err := s.open(id, os.O_RDONLY)
	if err != nil {
		return Run{}, err
	}
	defer func() { _ = file.Close() }()
	run := Run{Header: header}
	if err := flock.Shared(file); errors.Is(err, flock.ErrHeld) {
		run.End.Status = Running
		return run, nil
	} else if err != nil {
		return run, err
	}
	line, err := lastLine(file)
	if json.Unmarshal(line, &run.End) != nil || run.End.Kind != journal.End {
		run.End = journal.Event{Time: run.End.Time, Status: Failed, Error: Killed, Text: "its process ended before the run did"}
	}
	return run, err
}

// lastLine returns the last whole line.
func lastLine(file *os.File) ([]byte, error) {
	size, err := file.Seek(0, io.SeekEnd)
	for length := int64(4 << 10); err == nil; length *= 4 {
		tail := make([]byte, min(length, size))
		_, err = file.ReadAt(tail, size-int64(len(tail)))
		tail = tail[:max(bytes.LastIndexByte(tail, '\n'), 0)]
		if start := bytes.LastIndexByte(tail, '\n'); start >= 0 || length >= size {
			return tail[start+1:], err
		}
	}
	return nil, err
}

// Read gives a run's events in order.
func (s Store) Read(id string, take func(journal.Event)) error {
	file, lines, _, err := s.open(id, os.O_RDONLY)
	if err != nil {
		return err
	}
	_, err = readEvents(file, lines, take)
	return errors.Join(err, file.Close())
}

// readEvents returns the length of a torn last line.
func readEvents(file *os.File, lines *bufio.Reader, take func(journal.Event)) (int64, error) {
	for number := int64(2); ; number++ {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return int64(len(line)), nil
		}
		if err != nil {
			return 0, err
		}
		var event journal.Event
		if json.Unmarshal(line, &event) != nil {
			return 0, damaged(file, number)
		}
		take(event)
	}
}
