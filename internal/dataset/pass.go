package dataset

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"tarn/internal/data"
	"tarn/internal/format"
	"tarn/internal/format/codec"
)

const (
	maxSplitBytes = 16 << 20
	minSplitBytes = 2 << 20
	maxSplitFiles = 2048
	// maxWholeBytes is the largest stream among others that is not cut. Only whole ones are decompressed side by side.
	maxWholeBytes = 64 << 20
)

// pass is one reading of a Source. With no plan, it only observes.
type pass struct {
	source *Source
	plan   *format.Plan
	wishes *format.Wishes
	Reports
	totalBytes int64 // of the files

	// The rest belongs to the split that has the turn.
	seen         *format.Shape
	next, lines  int64 // where the last split ended in its file
	rows         []int64
	settledBytes int64
	doubtsSample bool
	filesWith    map[string]int // by folded column name
	counted      map[string]int // those of the file that is being read in several splits
	filesWithAny int
	notes        []*note
}

type note struct {
	text, file  string
	count, last int // how many files gave it, and the index of the last
}

func (s *Source) newPass(plan *format.Plan, wishes *format.Wishes, reports Reports) *pass {
	return &pass{
		source: s, plan: plan, wishes: wishes, Reports: reports, totalBytes: totalBytes(s.files),
		seen: &format.Shape{}, rows: make([]int64, len(s.files)), filesWith: map[string]int{},
	}
}

func (p *pass) Schema() data.Schema {
	schema := slices.Clone(p.plan.Type.Fields)
	if partitions := p.source.options.Partitions; partitions != nil {
		for _, key := range partitions.Columns {
			schema = append(schema, data.Field{Type: key.Type})
		}
	}
	return schema
}

// isOutdated reports whether what the pass has seen calls for another plan.
func (p *pass) isOutdated() bool { return !p.source.resolve(p.seen, *p.wishes).Equal(p.plan) }

// weight estimates a file's size as text.
func (s *Source) weight(f File) int64 {
	if _, compression := Extension(f.Name); compression != codec.None || s.format.IsTyped() {
		return 4 * f.Size
	}
	return f.Size
}

// splitBytes cuts the whole into equal splits. Their number is a multiple of four,
// so that a few cores all finish together.
func (s *Source) splitBytes() int64 {
	var total int64
	for _, f := range s.files {
		total += s.weight(f)
	}
	splits := (total/maxSplitBytes + 4) &^ 3
	return cmp.Or(s.options.splitBytes, max(total/splits+1, minSplitBytes))
}

// cutsNear returns where a file would be cut, were it possible anywhere.
func (s *Source) cutsNear(f File, splitBytes int64) (near []int64) {
	parts := (s.weight(f) + splitBytes*2/3) / splitBytes
	for i := int64(1); i < parts; i++ {
		near = append(near, f.Size/parts*i)
	}
	return near
}

// Splits cuts large files, and gathers small ones.
func (p *pass) Splits(ctx context.Context) iter.Seq2[data.Split, error] {
	s := p.source
	if p.plan != nil {
		s.options.Progress.begin("copying", s.files)
	}
	return func(yield func(data.Split, error) bool) {
		size := s.splitBytes()
		gathered, weight := &split{pass: p}, int64(0)
		release := func() bool {
			full := gathered
			gathered, weight = &split{pass: p}, 0
			return len(full.pieces) == 0 || yield(full, nil)
		}
		for i, f := range s.files {
			whole := piece{index: i, span: format.Span{End: math.MaxInt64, Exact: true}}
			if near := s.cutsNear(f, size); len(near) > 0 && (!s.options.Uncut || s.format.IsTyped() || p.plan == nil) {
				if !release() || !p.cut(ctx, whole, near, size, yield) {
					return
				}
				continue
			}
			if (weight+s.weight(f)/2 > size || len(gathered.pieces) == maxSplitFiles) && !release() {
				return
			}
			gathered.pieces, weight = append(gathered.pieces, whole), weight+s.weight(f)
		}
		release()
	}
}

// cut yields the splits of a large file.
func (p *pass) cut(ctx context.Context, rest piece, near []int64, size int64, yield func(data.Split, error) bool) bool {
	var cuts iter.Seq[int64]
	var err error
	if rest.opened, err = p.source.openAt(ctx, rest.index); err == nil {
		cuts, err = p.cuts(ctx, rest, near, size)
	}
	if err != nil {
		yield(nil, err)
		return false
	}
	for at := range cuts {
		part := rest
		part.span.End, rest.span.Start, rest.span.Exact = at, at, false
		if !yield(&split{pass: p, pieces: []piece{part}}, nil) {
			return false
		}
	}
	return yield(&split{pass: p, pieces: []piece{rest}}, nil)
}

// cuts gives where a file's splits start, after the first.
func (p *pass) cuts(ctx context.Context, whole piece, near []int64, size int64) (iter.Seq[int64], error) {
	file, isLarge := whole.opened, p.source.files[whole.index].Size > min(maxWholeBytes, p.totalBytes/2)
	// The error of another encoding counts its line from the file's start.
	if file.stream != nil && isLarge && p.source.options.Encoding.IsUTF8() && len(file.File.Cuts([]int64{size})) > 0 {
		return file.stream.cut(ctx, size)
	}
	return slices.Values(file.Cuts(near)), nil
}

func (p *pass) addNote(text string, file int) {
	for _, known := range p.notes {
		if known.text == text {
			if known.last != file {
				known.count, known.last = known.count+1, file
			}
			return
		}
	}
	const mostNotes = 20
	if len(p.notes) < mostNotes {
		p.notes = append(p.notes, &note{text, p.source.files[file].URL, 1, file})
		if p.Note != nil {
			p.Note(p.source.files[file].URL + ": " + text)
		}
	}
}
