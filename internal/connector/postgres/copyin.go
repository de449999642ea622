package postgres

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
	"tarn/internal/format"
)

// copyIn writes whole blocks to the connection itself. The driver would pass them through
// two goroutines in small pieces, and the server, which is the slower side, would wait.
// It calls progress for each message of rows.
func (s *session) copyIn(ctx context.Context, table string, into sqldb.Bulk, rows data.Source, progress func()) (sent, stored int64, err error) {
	socket := s.conn.Conn()
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	sending, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var answered chan error // nil until the statement is sent
	to := &sink{columns: into.Columns, out: messages{socket, progress}, begin: func(form string) error {
		answered = make(chan error)
		go func() {
			var err error
			stored, err = s.awaitCopy(stop)
			answered <- err
		}()
		// FREEZE spares the server from writing every page once more when the rows are first read.
		return send(socket, &pgproto3.Query{String: fmt.Sprintf("COPY %s (%s) FROM STDIN (FORMAT %s, FREEZE %t)", table, s.dialect.List(into.Columns), form, into.Fresh)})
	}}
	if sent, err = data.Transfer(sending, rows, to, s.threads); err == nil {
		err = to.close()
	}
	if answered == nil {
		return sent, 0, explain(ctx, err)
	}
	var ending pgproto3.FrontendMessage = &pgproto3.CopyDone{}
	if err != nil {
		err = cmp.Or(context.Cause(sending), err)
		ending = &pgproto3.CopyFail{Message: "tarn gave up the load"}
	}
	if send(socket, ending) != nil {
		_ = socket.Close() // so that no answer is waited for
	}
	err = cmp.Or(err, <-answered)
	return sent, stored, explain(ctx, err)
}

func send(socket io.Writer, message pgproto3.FrontendMessage) error {
	buf, err := message.Encode(nil)
	if err == nil {
		_, err = socket.Write(buf)
	}
	return err
}

// awaitCopy reads the server's answers up to the last, and reports a failure at once.
func (s *session) awaitCopy(failed func(error)) (stored int64, failure error) {
	for {
		message, err := s.conn.Frontend().Receive()
		if err != nil {
			failure = cmp.Or(failure, fmt.Errorf("the connection to PostgreSQL was lost: %w", err))
			failed(failure)
			return 0, failure
		}
		switch message := message.(type) {
		case *pgproto3.ErrorResponse:
			failure = pgconn.ErrorResponseToPgError(message)
			failed(failure)
		case *pgproto3.CommandComplete:
			stored = pgconn.NewCommandTag(string(message.CommandTag)).RowsAffected()
		case *pgproto3.ReadyForQuery:
			return stored, failure
		}
	}
}

// messageSize bounds a message, which the server holds whole.
const messageSize = 64 << 10

// messages sends what is written to it as CopyData.
type messages struct {
	socket   io.Writer
	progress func()
}

func (m messages) Write(rows []byte) (int, error) {
	var parts net.Buffers
	for part := range slices.Chunk(rows, messageSize) {
		parts = append(parts, binary.BigEndian.AppendUint32([]byte{'d'}, uint32(4+len(part))), part)
		m.progress()
	}
	if _, err := parts.WriteTo(m.socket); err != nil {
		return 0, err
	}
	return len(rows), nil
}

// sink begins the COPY when it has seen rows, since they decide between text and binary.
type sink struct {
	columns []sqldb.Column
	begin   func(form string) error
	out     io.Writer

	choice sync.Once
	writer format.Writer
	file   format.Appender
	err    error // of begin
}

func (s *sink) start(sample data.Batch) error {
	s.choice.Do(func() {
		form := "binary"
		if s.writer = binaryRows(s.columns); prefersText(s.columns, sample) {
			form, s.writer = "text", textRows(len(s.columns))
		}
		s.file, s.err = s.writer.Begin(s.out), s.begin(form)
	})
	return s.err
}

// close runs a COPY even of no rows, which the server may yet refuse.
func (s *sink) close() error {
	if err := s.start(data.Batch{}); err != nil {
		return err
	}
	return s.file.Close()
}

// Budget implements data.Streamer: the next piece is encoded while the network holds this one.
func (*sink) Budget() int { return 256 << 10 }

func (s *sink) NewEncoder() data.Encoder { return &encoder{sink: s} }

type encoder struct {
	sink *sink
	rows format.Encoder // nil before the first batch
}

func (e *encoder) Encode(batch data.Batch) error {
	if e.rows == nil {
		if err := e.sink.start(batch); err != nil {
			return err
		}
		e.rows = e.sink.writer.NewEncoder()
	}
	return e.rows.Encode(batch)
}

func (e *encoder) Size() int                    { return e.rows.Size() }
func (e *encoder) Seal() error                  { return e.rows.Seal() }
func (e *encoder) Append(context.Context) error { return e.sink.file.Append(e.rows) }

func (e *encoder) Reset() {
	if e.rows != nil {
		e.rows.Reset()
	}
}
