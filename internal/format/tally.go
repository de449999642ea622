package format

// Tally is what a pass with no Plan finds out about rows, besides their values.
type Tally struct {
	Rows   int64 // that are not bad
	Traits Traits
}

// Add counts more rows.
func (t *Tally) Add(more Tally) {
	t.Rows, t.Traits = t.Rows+more.Rows, t.Traits|more.Traits
}

// Traits are things about a file that other programs must be told, or cannot read.
type Traits uint16

// The traits.
const (
	Quotes         Traits = 1 << iota // around some field
	LineBreaks                        // within a field
	Backslashes                       // anywhere
	BlankLines                        // between rows
	Spaces                            // after delimiters
	NotLines                          // JSON that does not have one record to a line
	FineTimestamps                    // Avro whose timestamps are not in milliseconds
	StandIns                          // Avro that spells a name or a map otherwise, for want of a way to say it
	Julian                            // Avro or ORC whose old dates are in that calendar
)

// When returns t, or no traits.
func (t Traits) When(ok bool) Traits {
	if ok {
		return t
	}
	return 0
}
