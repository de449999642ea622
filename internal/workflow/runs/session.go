package runs

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"tarn/internal/diag"
	"tarn/internal/flock"
	"tarn/internal/pause"
	"tarn/internal/workflow/journal"
)

const pollInterval = 50 * time.Millisecond

// ErrCancelled is the cause with which Watch ends a context.
var ErrCancelled = errors.New("the run was cancelled")

// Session is the right to add to a run's journal.
type Session struct {
	Header
	store Store
	file  *os.File

	mu       sync.Mutex
	sittings Sittings
	encoder  *json.Encoder // which after one failed write makes no more, so that only the last line is ever torn
}

// Create starts a run's journal.
func (s Store) Create(header Header) (*Session, error) {
	if err := os.MkdirAll(s.Scratch(header.ID), 0o700); err != nil {
		return nil, diag.New("cannot record the run: %w", err).Try("set TARN_HOME to a folder that you can write to")
	}
	file, err := os.OpenFile(s.path(header.ID, journalName), os.O_RDWR|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	header.Version = version
	session := s.newSession(file, header)
	if err = session.lock(); err == nil {
		err = session.encoder.Encode(header)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return session, nil
}

// Reopen takes over a run that is not running.
func (s Store) Reopen(id string) (*Session, error) {
	file, lines, header, err := s.open(id, os.O_RDWR|os.O_APPEND)
	if err != nil {
		return nil, err
	}
	session := s.newSession(file, header)
	var torn, size int64
	if err = session.lock(); err == nil {
		torn, err = readEvents(file, lines, session.sittings.add)
	}
	if err == nil {
		size, err = file.Seek(0, io.SeekEnd)
	}
	if err == nil {
		err = errors.Join(file.Truncate(size-torn), os.RemoveAll(s.path(id, cancelName)), os.MkdirAll(s.Scratch(id), 0o700))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return session, nil
}

func (s Store) newSession(file *os.File, header Header) *Session {
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	return &Session{Header: header, store: s, file: file, encoder: encoder}
}

// lock waits a moment, since whoever looks at a run holds its lock for that long.
func (s *Session) lock() error {
	for range 10 {
		if err := flock.Exclusive(s.file); !errors.Is(err, flock.ErrHeld) {
			return err
		}
		time.Sleep(pollInterval)
	}
	return diag.New("the run %s is still running", s.ID).Try("wait for it, or stop it with tarn runs cancel")
}

// Write outlasts the process at once. Only an Undo waits for the disk: if a power cut loses
// other events, their tasks run again with the same tokens, but nothing else knows what to undo.
func (s *Session) Write(event journal.Event) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sittings.add(event); event.Kind == journal.End {
		event.Worked = s.sittings.Worked(event.Time)
	}
	err := s.encoder.Encode(event)
	if err == nil && event.Kind == journal.Undo {
		err = s.file.Sync()
	}
	if err != nil {
		return diag.New("cannot record the run: %w", err)
	}
	if event.Kind == journal.End && event.Status == Succeeded {
		_ = os.RemoveAll(s.store.Scratch(s.ID)) // what stays only takes room
	}
	return nil
}

// History reads what the journal holds so far.
func (s *Session) History() (*journal.History, error) {
	history := &journal.History{}
	return history, s.store.Read(s.ID, history.Add)
}

// Watch returns a context that ends when any process cancels the run.
func (s *Session) Watch(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, stop := context.WithCancelCause(ctx)
	go func() {
		for pause.For(ctx, pollInterval) == nil {
			if _, err := os.Stat(s.store.path(s.ID, cancelName)); err == nil {
				stop(ErrCancelled)
			}
		}
	}()
	return ctx, stop
}

// Close gives up the run.
func (s *Session) Close() error { return s.file.Close() }

// Cancel asks the process that is running a run to stop it, and waits until it has.
func (s Store) Cancel(ctx context.Context, id string) (Run, error) {
	for {
		run, err := s.Get(id)
		if err != nil || run.End.Status != Running {
			return run, err
		}
		if err := os.WriteFile(s.path(id, cancelName), nil, 0o600); err != nil {
			return run, err
		}
		if err := pause.For(ctx, pollInterval); err != nil {
			return run, err
		}
	}
}
