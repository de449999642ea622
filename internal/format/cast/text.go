package cast

import (
	"bytes"
	"unicode/utf8"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/format"
)

// step appends value i of src, which is not null, to dst; or a null if it does not fit.
type step func(dst, src *data.Column, i int) value.Outcome

// scalars converts whole values, with no regard to their parts.
func (b *builder) scalars(from data.Type, to *target) converter {
	t := to.plan.Type
	if convert := typedLoop(from, to); convert != nil {
		return convert
	}
	isBytes := from.Kind == data.String || from.Kind == data.Binary
	switch {
	case t.Kind == data.String || t.Kind == data.Binary && isBytes:
		return eachValue(to, spell)
	case t.Kind == data.Binary || t.Kind.IsNested() || from.Kind.IsNested():
		return eachValue(to, refuse)
	case isBytes:
		return eachValue(to, b.parseForeign(to.plan))
	}
	return eachValue(to, func(dst, src *data.Column, i int) value.Outcome {
		b.text = value.AppendText(b.text[:0], src, i)
		return b.literal.ParseOne(dst, value.Literal(t), b.text)
	})
}

func eachValue(to *target, convert step) converter {
	dst := data.NewColumn(to.plan.Type)
	var failures []failure
	return func(src *data.Column) (*data.Column, []failure) {
		dst.Reset()
		failures = failures[:0]
		for i := range src.Len {
			if src.IsNull(i) {
				dst.AppendNulls(1)
			} else if outcome := convert(dst, src, i); outcome != value.Fits {
				failures = append(failures, to.fail(src, i, outcome))
			}
		}
		return dst, failures
	}
}

func refuse(dst, _ *data.Column, _ int) value.Outcome {
	dst.AppendNulls(1)
	return value.Unfit
}

func spell(dst, src *data.Column, i int) value.Outcome {
	if src.Type.Kind == data.Binary && !utf8.Valid(src.Bytes(i)) {
		return refuse(dst, src, i)
	}
	dst.Values = appendSpelling(dst.Values, src, i)
	dst.EndValue()
	return value.Fits
}

// appendSpelling takes bytes as they are, since older writers do not mark their text as such.
func appendSpelling(dst []byte, c *data.Column, i int) []byte {
	if c.Type.Kind == data.Binary {
		return append(dst, c.Bytes(i)...)
	}
	return value.AppendText(dst, c, i)
}

// parseForeign reads text that a file holds. Nothing is known of the rest of the
// column, so a comma in a number must be shown by the number itself to group thousands.
func (b *builder) parseForeign(plan *format.Plan) step {
	t := plan.Type
	reading := new(value.Profile).As(t, value.Habits{}, b.foreign.Options)
	reading.NoCodes = plan.NoCodes
	doubtCommas := t.Kind.IsNumber() && b.foreign.Mark == 0
	return func(dst, src *data.Column, i int) value.Outcome {
		text := src.Bytes(i)
		if !doubtCommas || bytes.IndexByte(text, ',') < 0 {
			return b.foreign.ParseOne(dst, reading, text)
		}
		if outcome := b.foreign.ParseOne(dst, value.Reading{Type: t, NoCodes: plan.NoCodes}, text); outcome != value.Fits {
			return outcome
		}
		dst.Truncate(dst.Len - 1)
		if b.foreign.ParseOne(dst, reading, text) != value.Fits {
			return value.Ambiguous
		}
		return value.Fits
	}
}
