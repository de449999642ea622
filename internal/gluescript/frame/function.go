package frame

import (
	"cmp"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"time"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/format/cast"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/types"
)

// Function is one that a script computes itself.
type Function struct {
	Label  string // what the names of results call it, if it has no name in SQL
	Result types.Type
	// Run appends a result to out for each row, given the arguments' types. It is called from several threads at once.
	Run func(of []types.Type, args []*data.Column, rows int, out *data.Column) error
}

// functions is Hive's rules, with the script's own functions.
type functions struct {
	expr.Rules
	own   []expr.Func
	table *expr.Table
	// conversions has the type that each of the functions of Convert gives.
	conversions map[string]types.Type
}

func (f *functions) Functions() *expr.Table {
	if f.own == nil {
		return f.Rules.Functions()
	}
	if f.table == nil {
		f.table = expr.NewTable(slices.Concat([]expr.Group{{Funcs: slices.Clone(f.own)}}, f.Rules.Functions().Groups)...)
	}
	return f.table
}

// Register adds a function to SQL, and returns the name to call it by. With none given, it makes one up.
func (s *Session) Register(name string, f Function) string {
	key := rand.Text() // the engine may serve other scripts too
	name = cmp.Or(data.Fold(name), s.Unique(cmp.Or(f.Label, "function")))
	bind := func(c *expr.Call) (expr.Expr, error) {
		of := mapped(c.Args, func(x expr.Expr) types.Type { return x.Type })
		run := func(args []*data.Column, rows int, out *data.Column) error {
			s.calling.Add(1)
			defer s.calling.Add(-1)
			if err := f.Run(of, args[:len(of)], rows, out); err != nil {
				return failure{err}
			}
			return nil
		}
		if len(of) == 0 { // the engine would compute it once
			return c.Go(key, f.Result, run, expr.Expr{SQL: "random()", Type: types.Double.Type(), Volatile: true}), nil
		}
		return c.Go(key, f.Result, run, c.Args...), nil
	}
	s.functions.table = nil
	s.functions.own = slices.Insert(s.functions.own, 0, expr.Func{Names: name, Args: "any...", Bind: bind}, expr.Func{Names: name, Bind: bind})
	return name
}

// failure is the error of a script's function. As errors.ErrUnsupported, it is one that no cast around it makes a null of.
type failure struct{ error }

func (f failure) Unwrap() []error { return []error{f.error, errors.ErrUnsupported} }

// Convert is the cast of tarn copy: a value that the type cannot hold exactly is an error that names the column.
// Unlike a copy, it takes the date of text that has a time of day too.
func (s *Session) Convert(x ast.Expr, to types.Type, column string) ast.Expr {
	prepare := func(from *data.Column, _ int) *data.Column { return from }
	if to.Kind == types.Date {
		prepare = withoutTimes()
	}
	name := s.Register("", Function{Result: to, Run: func(_ []types.Type, args []*data.Column, rows int, out *data.Column) error {
		return convert(column, prepare(args[0], rows), rows, out)
	}})
	s.functions.conversions[name] = to
	return Call(name, x)
}

// withoutTimes returns a function that cuts the time of day off text, which a mapping to a date can only be meant to do.
func withoutTimes() func(from *data.Column, rows int) *data.Column {
	timed := regexp.MustCompile(`^\d{4}-\d\d-\d\d[ T]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?$`)
	return func(from *data.Column, rows int) *data.Column {
		if from.Type.Kind != data.String {
			return from
		}
		days := data.NewColumn(from.Type)
		for i := range rows {
			switch text := from.Bytes(i); {
			case from.IsNull(i):
				days.AppendNulls(1)
			case timed.Match(text):
				days.AppendBytes(text[:len(time.DateOnly)])
			default:
				days.AppendBytes(text)
			}
		}
		return days
	}
}

func convert(column string, from *data.Column, rows int, out *data.Column) error {
	schema, options := data.Schema{{Name: column, Type: from.Type}}, value.Options{}
	var shape format.Shape
	shape.Store(data.StructOf(schema...))
	wishes := format.Declare(data.Schema{{Name: column, Type: out.Type}}, false)
	table, err := cast.NewTable("", schema, &format.Pass{
		Plan: format.Resolve(&shape, &wishes), Final: true,
		Emit: func(batch data.Batch) error { out.AppendRange(batch.Columns[0], 0, batch.Rows); return nil },
		Reject: func(row format.BadRow) error {
			return row.Reason.At(diag.Place{Column: row.Reason.Column})
		},
	}, options)
	if err != nil {
		return err
	}
	return table.Emit(data.Batch{Rows: rows, Columns: []*data.Column{from}}, 0)
}
