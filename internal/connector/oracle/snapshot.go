package oracle

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sijms/go-ora/v2/network"

	"tarn/internal/connector"
	"tarn/internal/connector/sqldb"
	"tarn/internal/connector/sqlrows"
	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/pause"
)

// measures gives the least and greatest value of a NUMBER, {a}, and its most digits after the point.
const measures = "TO_CHAR(TRUNC(MIN({a})), 'TM9'), TO_CHAR(TRUNC(MAX({a})), 'TM9'), " +
	"MAX(CASE WHEN {a} <> ROUND({a}, 38) THEN 39 ELSE LENGTH(TO_CHAR(ABS({a} - TRUNC({a})), 'TM9')) - 1 END)"

// snapshot is a read-only transaction, on a connection of its own.
type snapshot struct {
	*session
	table   sqldb.Table
	schema  data.Schema
	reading *sql.Rows // the last, if any
}

func (s *session) Snapshot(ctx context.Context, table sqldb.Table, _ connector.Stage) (connector.Snapshot, error) {
	own, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	fixed := &snapshot{session: own, table: table}
	if err = fixed.fix(ctx); err == nil {
		err = fixed.findTypes(ctx)
	}
	if err != nil {
		_ = own.Close()
		return nil, err
	}
	return fixed, nil
}

// fix starts the transaction. For a few seconds after a table was created or altered, Oracle cannot read it in one.
func (s *snapshot) fix(ctx context.Context) error {
	const definitionChanged, attempts = 1466, 10
	for attempt := 1; ; attempt++ {
		err := s.begin(ctx, "SET TRANSACTION READ ONLY")
		if err == nil {
			_, err = s.dialect.Ask(ctx, s.session, s.dialect.AnyRow, s.table.Name)
		}
		if failure, ok := errors.AsType[*network.OracleError](err); !ok || failure.ErrCode != definitionChanged || attempt == attempts {
			return err
		}
		if err := s.end((*sql.Tx).Rollback); err != nil {
			return err
		}
		if err := pause.For(ctx, time.Duration(attempt)*200*time.Millisecond); err != nil {
			return err
		}
	}
}

func (s *snapshot) findTypes(ctx context.Context) error {
	s.schema = make(data.Schema, len(s.table.Columns))
	var measured []int
	for i, c := range s.table.Columns {
		s.schema[i].Name = c.Name
		if n := nativeOf(c); n.measured {
			measured = append(measured, i)
		} else if n.read != nil {
			s.schema[i].Type = *n.read
		}
	}
	const perQuery = 200 // which may have 1,000 columns
	for some := range slices.Chunk(measured, perQuery) {
		if err := s.measure(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

func (s *snapshot) measure(ctx context.Context, columns []int) error {
	list := make([]string, len(columns))
	for i, at := range columns {
		list[i] = sqldb.Fill(measures, "a", s.dialect.Quote(s.schema[at].Name))
	}
	rows, err := sqldb.Texts(ctx, s.session, fmt.Sprintf("SELECT %s FROM %s", strings.Join(list, ", "), s.dialect.Spell(s.table.Name)))
	if err != nil {
		return err
	}
	for i, at := range columns {
		found := rows[0][3*i:]
		s.schema[at].Type = holding(found[0], found[1], sqldb.IntOr(found[2], 0), nativeOf(s.table.Columns[at]).form == asFlag)
	}
	return nil
}

// holding returns the type for numbers whose whole parts lie between two, which are empty if all are null.
func holding(least, greatest string, scale int, flag bool) data.Type {
	isBit, isBigInt, digits := true, true, 0
	for _, whole := range []string{least, greatest} {
		_, err := strconv.ParseInt(whole, 10, 64)
		isBit, isBigInt = isBit && (whole == "" || whole == "0" || whole == "1"), isBigInt && (whole == "" || err == nil)
		if digits = max(digits, len(strings.TrimLeft(whole, "-0"))); strings.Contains(whole, "E") {
			digits = data.MaxPrecision + 1
		}
	}
	switch {
	case flag && isBit:
		return data.Boolean.Type()
	case scale == 0 && isBigInt:
		return data.BigInt.Type()
	case digits+scale <= data.MaxPrecision:
		return data.DecimalOf(data.MaxPrecision, scale)
	}
	return data.String.Type()
}

func (s *snapshot) Schema() data.Schema { return s.schema }

func (s *snapshot) Read(ctx context.Context, columns []int, from *connector.Bound) (_ data.Source, err error) {
	s.stopReading()
	for _, at := range columns {
		c := s.table.Columns[at]
		if n := nativeOf(c); n.read == nil && !n.measured {
			return nil, diag.New("tarn cannot read the type %s", c.SQL).At(diag.Place{File: s.table.Name.Table, Column: c.Name}).Try("leave it out with --map, or read a view that converts it")
		}
	}
	if s.reading, err = s.conn.QueryContext(ctx, s.dialect.Select(s.table, columns, from)); err != nil {
		return nil, explain(ctx, err)
	}
	return sqlrows.Result{Rows: s.reading, Columns: s.schema.Pick(columns), Name: s.table.Name.Table}, nil
}

func (s *snapshot) stopReading() {
	if s.reading != nil {
		_ = s.reading.Close() // reading has reported what went wrong
		s.reading = nil
	}
}

func (s *snapshot) Close() error {
	s.stopReading()
	return s.session.Close()
}
