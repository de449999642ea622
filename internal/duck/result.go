package duck

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	api "github.com/duckdb/duckdb-go-bindings"

	"tarn/internal/data"
	"tarn/internal/duck/syntax"
)

// splitSize is about how many bytes of a result one worker takes at a time.
const splitSize = 16 << 20

// Result is the rows of a query that is running: a data.Source that can be read once.
type Result struct {
	conn      *Conn
	statement api.PreparedStatement
	handle    api.Result
	schema    data.Schema
	spellings []string // of the types that the query itself gives
	batches   sync.Pool
	splits    []*split // all that were fetched, since a transfer that fails leaves some unread
}

// Schema implements data.Source.
func (r *Result) Schema() data.Schema { return r.schema }

// Expect gives the result the names and zones of schema. Its types must be the query's own otherwise.
func (r *Result) Expect(schema data.Schema) error {
	if len(schema) != len(r.schema) {
		return fmt.Errorf("DuckDB gives %d columns where %d are expected", len(r.schema), len(schema))
	}
	for i, f := range schema {
		if got := r.schema[i].Type; r.spellings[i] != syntax.Type(got) || !storedAlike(got, f.Type) {
			return fmt.Errorf("DuckDB gives %s for column %d, %q, where %s is expected", r.spellings[i], i+1, f.Name, syntax.Type(f.Type))
		}
	}
	r.schema = schema
	return nil
}

func storedAlike(got, want data.Type) bool {
	return got.Kind == want.Kind && got.Precision == want.Precision && got.Scale == want.Scale &&
		got.Nanos == want.Nanos && (want.Zoned || !got.Zoned) &&
		slices.EqualFunc(got.Fields, want.Fields, func(a, b data.Field) bool { return storedAlike(a.Type, b.Type) })
}

// Close stops the query, if it is still running.
func (r *Result) Close() {
	for _, s := range r.splits {
		s.free()
	}
	api.DestroyResult(&r.handle)
	api.DestroyPrepare(&r.statement)
}

// Splits implements data.Source. Only fetching is serial: a split converts its own chunks.
func (r *Result) Splits(ctx context.Context) iter.Seq2[data.Split, error] {
	return func(yield func(data.Split, error) bool) {
		for more := true; more; {
			s := &split{result: r}
			r.splits = append(r.splits, s)
			err := r.conn.interruptible(ctx, func() (err error) {
				more, err = s.fetch()
				return err
			})
			if err != nil {
				yield(nil, err)
				return
			}
			if len(s.chunks) > 0 && !yield(s, nil) {
				return
			}
		}
	}
}

type split struct {
	result *Result
	chunks []api.DataChunk
}

func (s *split) fetch() (more bool, err error) {
	const chunkOverhead = 4 << 10
	for size := 0; size < splitSize; {
		chunk := api.FetchChunk(s.result.handle)
		if chunk.Ptr == nil {
			if failure := api.ResultError(&s.result.handle); failure != "" {
				return false, parseError(failure)
			}
			return false, nil
		}
		s.chunks = append(s.chunks, chunk)
		size += chunkOverhead
		rows := int(api.DataChunkGetSize(chunk))
		for i, f := range s.result.schema {
			size += sizeOf(api.DataChunkGetVector(chunk, api.IdxT(i)), f.Type, rows)
		}
	}
	return true, nil
}

func (s *split) Read(_ context.Context, out data.Output) error {
	defer s.free()
	batch, ok := s.result.batches.Get().(*data.Batch)
	if !ok {
		batch = new(data.NewBatch(s.result.schema))
	}
	defer s.result.batches.Put(batch)
	for i, chunk := range s.chunks {
		if err := readChunk(chunk, batch); err != nil {
			return err
		}
		api.DestroyDataChunk(&s.chunks[i])
		if err := out.Emit(*batch); err != nil {
			return err
		}
	}
	return nil
}

func (*split) Settle(err error) error { return err }

func (s *split) free() {
	for i := range s.chunks {
		api.DestroyDataChunk(&s.chunks[i])
	}
	s.chunks = nil
}
