package json

import (
	"bytes"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/format"
)

// text fills a String column, which takes any value.
func (b *builder) text(dst *data.Column, plan *format.Plan, slots []token) {
	if kindsOf(slots)&(kindEscaped|containers) == 0 {
		b.quoted.Parse(dst, plan.Reading, asFields(b.buf, slots), nil)
		return
	}
	for _, slot := range slots {
		if slot.kind == kindNull {
			dst.AppendNulls(1)
		} else {
			dst.Values = b.appendText(dst.Values, slot)
			dst.EndValue()
		}
	}
}

// typed fills a column of any other scalar type: all at once, unless some value needs care.
func (b *builder) typed(dst *data.Column, plan *format.Plan, n *node, slots []token) {
	class := value.ClassOf(plan.Type.Kind)
	natural, kinds := kindsOfClass[class], kindsOf(slots)
	takes := natural
	if plan.Declared && plan.Type.Kind != data.Binary {
		takes = ^containers
	}
	parser, reading := &b.quoted, plan.Reading
	if class != value.ClassText {
		parser, reading = &b.bare, value.Literal(plan.Type)
		reading.NoCodes = plan.NoCodes
	}
	if kinds&^(takes&^kindEscaped|kindNull) != 0 ||
		kinds&kindPlain != 0 && b.anyNeedsCare(plan, slots) {
		for _, slot := range slots {
			b.typedOne(dst, plan, n, slot, takes, reading)
		}
		return
	}
	// The parser observes as much as could change the plan, but would take a string for a number.
	var seen *value.Profile
	if !b.pass.Final && kinds&^(natural|kindNull) == 0 && (!b.hasTags || class != value.ClassText) {
		n.covered, seen = n.covered|natural, &n.profile
	}
	for _, failure := range parser.Parse(dst, reading, asFields(b.buf, slots), seen) {
		b.refuse(plan, n, slots[failure.Index], failure.Outcome)
	}
}

func (b *builder) anyNeedsCare(plan *format.Plan, slots []token) bool {
	for _, slot := range slots {
		isTidy := slot.kind == kindPlain && !plan.Declared && !isPadded(slot.text(b.buf)) // as nearly all dates are
		if !isTidy && b.needsCare(plan, slot) {
			return true
		}
	}
	return false
}

// needsCare reports whether a slot holds a string that the column's usual reading could change.
func (b *builder) needsCare(plan *format.Plan, slot token) bool {
	switch {
	case slot.kind&texts == 0 || slot.kind&kindBytes != 0:
		return false
	case !plan.Declared:
		return isPadded(b.textOf(slot))
	}
	return plan.Type.Kind.IsNumber() && (b.quoted.Mark == ',' || bytes.IndexByte(b.textOf(slot), ',') >= 0)
}

func (b *builder) typedOne(dst *data.Column, plan *format.Plan, n *node, slot token, takes kind, usual value.Reading) {
	outcome := value.Unfit
	switch care := b.needsCare(plan, slot); {
	case slot.kind == kindNull:
		dst.AppendNulls(1)
		return
	case slot.kind&takes == 0 || care && !plan.Declared:
		dst.AppendNulls(1)
	case care: // under the user's decimal mark, or else the value must settle it
		reading := (&value.Profile{}).As(plan.Type, value.Habits{}, b.quoted.Options)
		if b.quoted.Mark == 0 {
			reading = value.Reading{Type: plan.Type}
		}
		reading.NoCodes = plan.NoCodes
		outcome = b.quoted.ParseOne(dst, reading, b.textOf(slot))
	default:
		outcome = b.quoted.ParseOne(dst, usual, b.textOf(slot))
	}
	if outcome != value.Fits {
		b.refuse(plan, n, slot, outcome)
	}
}
