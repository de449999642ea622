package mysql

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/diag"
)

const (
	insertBytes = 1 << 20   // about the size of one INSERT; larger ones are no faster
	pieceBytes  = 256 << 10 // of LOAD DATA: the next is encoded while the network holds this one
)

// Copy uses LOAD DATA LOCAL where the server allows it, and otherwise INSERT.
func (s *session) Copy(ctx context.Context, into sqldb.Bulk, rows data.Source) (sent, stored int64, err error) {
	b := &bulk{session: s, table: into.Table, schema: rows.Schema()}
	b.load = func(text io.Reader) error { return b.loadData(ctx, text) }
	sent, err = data.Transfer(ctx, rows, b, s.options.Threads)
	err = cmp.Or(err, b.end())
	return sent, b.stored, err
}

// bulk is a table as a data.Sink.
type bulk struct {
	*session
	stream
	table  sqldb.Table
	schema data.Schema
	stored int64
}

// Budget implements data.Streamer. An INSERT gains nothing from that, since it is not sent in pieces.
func (b *bulk) Budget() int {
	if b.localInfile {
		return pieceBytes
	}
	return 16 * insertBytes
}

// field is how one column's values are written.
type field struct {
	print               value.Printer
	before, after, null string // each but before includes the separator
}

func (b *bulk) NewEncoder() data.Encoder {
	e := &encoder{bulk: b, fields: make([]field, len(b.schema))}
	for i, column := range b.schema {
		f := field{print: printer(column.Type), null: `\N`}
		open, separator, end := "", "\t", "\n"
		if !b.localInfile {
			f.before, f.after = quotesOf(column.Type)
			f.null, open, separator, end = "NULL", "(", ",", "),"
		}
		if nativeOf(b.table.Columns[i]).flag {
			f.print, f.before, f.after = sqldb.AppendFlag, "", ""
		}
		if i == len(b.schema)-1 {
			separator = end
		}
		f.after, f.null = f.after+separator, f.null+separator
		if i == 0 {
			f.before, f.null = open+f.before, open+f.null
		}
		e.fields[i] = f
	}
	return e
}

type encoder struct {
	*bulk
	fields []field
	text   []byte
	cuts   []int // where INSERT statements begin, after the first
}

func (e *encoder) Encode(batch data.Batch) error {
	text, limit := e.text, min(insertBytes, e.maxPacket/2)
	for row := range batch.Rows {
		start := len(text)
		for i, c := range batch.Columns {
			if f := &e.fields[i]; c.IsNull(row) {
				text = append(text, f.null...)
			} else {
				text = append(f.print(append(text, f.before...), c, row), f.after...)
			}
		}
		if last := e.lastCut(); len(text)-last > limit && start > last {
			e.cuts = append(e.cuts, start)
		}
	}
	e.text = text
	return nil
}

func (e *encoder) lastCut() int {
	if len(e.cuts) == 0 {
		return 0
	}
	return e.cuts[len(e.cuts)-1]
}

func (e *encoder) Size() int   { return len(e.text) }
func (e *encoder) Seal() error { return nil }
func (e *encoder) Reset()      { e.text, e.cuts = e.text[:0], e.cuts[:0] }

func (e *encoder) Append(ctx context.Context) error {
	if e.localInfile {
		return e.write(e.text)
	}
	start := 0
	for _, end := range append(e.cuts, len(e.text)) {
		if err := e.insert(ctx, e.text[start:end-len(",")]); err != nil {
			return err
		}
		start = end
	}
	return nil
}

func (b *bulk) insert(ctx context.Context, rows []byte) error {
	statement := fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", b.dialect.Spell(b.table.Name), b.dialect.List(b.table.Columns), rows)
	if len(statement)+2 > b.maxPacket {
		return diag.New("a row takes %s in SQL, and the server's max_allowed_packet is %d", diag.Count(len(statement), "byte"), b.maxPacket).Try("raise that, or turn on local_infile")
	}
	return b.store(ctx, statement)
}

// loadData sends rows from a reader. No file is ever registered with the driver, so a server that asks for one gets nothing.
func (b *bulk) loadData(ctx context.Context, rows io.Reader) error {
	// An interrupt ends the rows, and with them the statement. Killing that would cost the connection.
	patient, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(killTime, giveUp) })()
	name := rand.Text()
	mysql.RegisterReaderHandler(name, func() io.Reader { return rows })
	defer mysql.DeregisterReaderHandler(name)
	var targets, conversions []string
	charset := "binary" // which is the quickest for the server to split; it still checks the text that it stores
	for i, c := range b.table.Columns {
		if nativeOf(c).recoded {
			charset = "utf8mb4"
		}
		target, variable := quoteName(c.Name), fmt.Sprint("@tarn", i)
		if b.schema[i].Type.Kind == data.Binary {
			target, conversions = variable, append(conversions, target+" = UNHEX("+variable+")")
		} else if nativeOf(c).numeric {
			target, conversions = variable, append(conversions, target+" = CAST("+variable+" AS UNSIGNED)")
		}
		targets = append(targets, target)
	}
	statement := fmt.Sprintf("LOAD DATA LOCAL INFILE 'Reader::%s' INTO TABLE %s CHARACTER SET %s (%s)", name, b.dialect.Spell(b.table.Name), charset, strings.Join(targets, ", "))
	if conversions != nil {
		statement += " SET " + strings.Join(conversions, ", ")
	}
	return b.store(patient, statement)
}

// store fails on any warning: even in strict mode, LOAD DATA LOCAL only warns of a row that it skips or a value that it cuts.
func (b *bulk) store(ctx context.Context, statement string) error {
	const unsafeToReplicate = "1592" // a note on the binary log, and not on the rows
	n, err := b.Exec(ctx, statement)
	if err != nil {
		return err
	}
	b.stored += n
	var total int
	if err := b.conn.QueryRowContext(context.WithoutCancel(ctx), "SHOW COUNT(*) WARNINGS").Scan(&total); err != nil || total == 0 {
		return explain(err)
	}
	var level, code string
	message := "the server keeps no details, since max_error_count is 0"
	_ = b.conn.QueryRowContext(ctx, "SHOW WARNINGS LIMIT 1").Scan(&level, &code, &message) // the count is reason enough
	if total == 1 && code == unsafeToReplicate {
		return nil
	}
	// Its row is counted within the statement, which tells the user nothing.
	message = regexp.MustCompile(` at row \d+$`).ReplaceAllString(message, "")
	return diag.New("MySQL would have skipped or changed a row, so nothing was committed: %s", message)
}
