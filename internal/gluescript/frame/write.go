package frame

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/job/copyjob"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
	"tarn/internal/table"
)

// Write copies the rows. The options are those of a destination: To, Mode, Format, PartitionBy and
// so on, and Header for delimited text. A folder's name must end in a slash if it has an extension.
func (f *Frame) Write(to copyjob.Options) (summary copyjob.Summary, err error) {
	s, names := f.session, f.Names()
	if len(names) == 0 {
		return summary, diag.New("the frame has no columns to write").In(to.To)
	}
	for i, name := range names {
		if f.Index(name) < i {
			return summary, diag.New("two columns are named %s", diag.Quote(name)).In(to.To).Try("drop or rename one")
		}
	}
	to.Token, to.PartitionBy = s.nextToken(to.To), slices.Clone(to.PartitionBy)
	if direct := f.direct(); direct != nil {
		summary, err = direct.write(to)
		if !direct.isLenient && !direct.cutsTimes || !errors.Is(err, value.ErrUnfit) {
			return summary, err
		}
	}
	reads := inputs{}
	q, _ := f.selection(f.columns, nil, reads)
	err = s.run(q, reads, func(rows data.Source) (err error) {
		to.From, to.Given = "the frame", computed{rows}
		summary, err = copyjob.Run(s.ctx, to, s.env.Env)
		return err
	})
	return summary, err
}

// IsCopy reports whether Write needs no query, so that the copy may read the rows more than once.
func (f *Frame) IsCopy() bool {
	direct := f.direct()
	return direct != nil && !direct.isLenient
}

// Skip stands for a write that the script leaves out, so that its later ones have the same tokens in every try.
func (s *Session) Skip(to string) { s.nextToken(to) }

// computed is the result of a query, which is read once and whole.
type computed struct{ data.Source }

func (c computed) Read(context.Context, []int) (data.Source, error) { return c.Source, nil }
func (computed) Refine(context.Context) (bool, error)               { return false, nil }

// direct is a frame that only selects, renames and casts the columns of a source, and so needs no query.
type direct struct {
	session *Session
	source  *source
	picks   []pick
	// isLenient says that a cast would make a null of a value that a copy refuses.
	isLenient bool
	// cutsTimes says that a conversion would take the date of text with a time, which a copy refuses.
	cutsTimes bool
}

type pick struct {
	from, to string
	as       data.Type
}

// direct returns nil if the frame needs a query.
func (f *Frame) direct() *direct {
	from := f.session.sourceOf(f.rows)
	if from == nil {
		return nil
	}
	d, unpicked := &direct{session: f.session, source: from}, map[string]data.Field{}
	for i, stored := range from.Schema() {
		unpicked[f.rows.fields[i].Name] = stored
	}
	for _, c := range f.columns {
		field := d.origin(c.value)
		if field == nil || c.name == "" || c.value.typ.Kind == types.Null {
			return nil
		}
		stored, ok := unpicked[field.name]
		if delete(unpicked, field.name); !ok {
			return nil
		}
		if field != c.value {
			stored.Type = c.value.typ.Stored()
		}
		d.picks = append(d.picks, pick{stored.Name, c.name, stored.Type})
	}
	return d
}

// sourceOf returns the files that a step is all of, or nil. What is wrong with them is left for a query to say.
func (s *Session) sourceOf(st *step) *source {
	if from, ok := st.table.(*source); ok || st.ofCatalog == nil {
		return from
	}
	if lenient, _ := s.Setting("tarn.bad_values"); lenient != "error" {
		return nil
	}
	def, err := s.env.Find(s.ctx, *st.ofCatalog)
	if err != nil || def.Storage.Location == "" {
		return nil
	}
	t, err := s.env.Open(def, table.Options{})
	if err != nil || !slices.EqualFunc(t.Schema(), st.fields, func(a data.Field, b types.Field) bool {
		return strings.HasPrefix(b.Name, a.Name+"#") && s.functions.Column(types.Of(a.Type)).Equal(b.Type)
	}) {
		return nil
	}
	return &source{Table: t, name: def.String()}
}

// origin returns the field of the source that a value is, or is a cast of which a copy can make; or else nil.
func (d *direct) origin(v *slot) *slot {
	if v.layer == 0 {
		return v
	}
	var operand ast.Expr
	switch e := v.expr.(type) {
	case *ast.Cast:
		operand = e.X
	case *ast.Call:
		if _, ok := d.session.functions.conversions[e.Name]; ok {
			operand = e.Args[0]
		}
	}
	if _, isColumn := operand.(*ast.Ident); !isColumn {
		return nil
	}
	from := v.uses[0]
	if from.typ.Equal(v.typ) {
		return d.origin(from)
	}
	if _, isCast := v.expr.(*ast.Cast); from.layer > 0 || isCast && !d.castsAlike(from, v.typ) {
		return nil
	} else if isCast {
		d.isLenient = true
	} else if from.typ.Kind == types.String && v.typ.Kind == types.Date {
		d.cutsTimes = true
	}
	return from
}

// castsAlike reports whether Spark's cast gives the same as a copy's, for the values that a copy takes.
func (d *direct) castsAlike(from *slot, to types.Type) bool {
	switch kind := from.typ.Kind; {
	case kind.IsInteger():
		return to.Kind.IsNumber() || to.Kind == types.String
	case kind == types.String && (to.Kind.IsNumber() || to.Kind == types.Boolean || to.Kind == types.Date || to.Kind == types.Timestamp):
		return d.source.isPlain != nil && d.source.skip == nil && d.source.isPlain(from.name, to.Stored())
	}
	return false
}

func (d *direct) write(to copyjob.Options) (_ copyjob.Summary, err error) {
	s, from := d.session, *d.source
	if schema := from.Schema(); from.retyped != nil && from.skip == nil {
		// Text is parsed once, as the type that it ends in.
		columns := schema[:len(schema)-len(from.Keys())]
		for _, p := range d.picks {
			if i := columns.Index(p.from); i >= 0 && columns[i].Type.Kind == data.String {
				columns[i].Type = p.as
			}
		}
		if from.Table, err = from.retyped(columns); err != nil {
			return copyjob.Summary{}, err
		}
		if d.isLenient { // a copy would take 1,234, of which the cast makes a null
			from.KeepToBareValues()
		}
	}
	schema := from.Schema()
	for _, p := range d.picks {
		entry := Quote(p.from) + "=" + Quote(p.to)
		if !schema[schema.Index(p.from)].Type.Equal(p.as) {
			entry += ":" + p.as.String()
		}
		to.Map = append(to.Map, entry)
	}
	files, err := from.allFiles(s.ctx)
	if err != nil {
		return copyjob.Summary{}, err
	}
	to.From, to.Given = from.name, listed{&from, files}
	return copyjob.Run(s.ctx, to, s.env.Env)
}

// listed is the files of a source, as a copy reads them.
type listed struct {
	*source
	files []dataset.File
}

func (l listed) Read(ctx context.Context, columns []int) (data.Source, error) {
	return l.source.Read(ctx, l.files, columns)
}
