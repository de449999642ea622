package copyjob

import (
	"cmp"
	"context"
	"errors"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format"
)

// stage is one move of rows. A copy has two if a query comes between.
type stage struct {
	*settings
	from    input
	to      rowSink
	rejects *rejects
	note    func(text string)
	second  bool // its bad rows follow those of the first, and it reads only once
	// witnesses, if set, gives rows in which a column has a value if it has one anywhere.
	witnesses func(context.Context, format.Wishes) (data.Source, error)
	// presumesNulls drops the columns that are null in the first rows, which saves a pass over the source.
	// The copy starts again if one of those, in presumed, has a value after all.
	presumesNulls bool
	presumed      []*view

	taken, written int64
	result         *result
}

func (j *job) copyRows(ctx context.Context) error {
	target, err := j.to.target(ctx)
	if err != nil {
		return err
	}
	if j.hasQuery() {
		return j.transform(ctx, target)
	}
	from, err := j.openInput(ctx)
	if err != nil {
		return err
	}
	s, err := j.readSource(ctx, from, j.to, target)
	if err == nil {
		j.summary.recordRows(s)
	}
	return err
}

// readSource runs the stage that reads the copy's source.
func (j *job) readSource(ctx context.Context, from input, to rowSink, target *target) (_ *stage, err error) {
	if j.done != nil && target.once { // its rows could not be taken back
		if _, err := j.checkCounts(ctx); err != nil {
			return nil, err
		}
	}
	rowCounts := from.RowCounts
	if j.mark != nil {
		from = markedInput{from, j.mark}
	}
	s := &stage{settings: j.settings, from: from, to: to, rejects: j.rejects, note: j.env.Note, presumesNulls: !readsAColumnCheaply(j.from.Files)}
	if err = s.run(ctx, target); err == nil && j.done != nil {
		err = j.done.check(j.from.Files, rowCounts())
	}
	if j.summary.RowsRead = s.taken; err == nil && j.mark != nil && !j.mark.fresh && s.taken == 0 {
		return nil, errNothingNew
	}
	return s, err
}

// run writes by the types that a sample gives, and starts again with better ones if a value does not fit.
func (s *stage) run(ctx context.Context, to *target) (err error) {
	// Only all values show that a column is mixed.
	if to.once || s.choice.action != "" {
		err = s.from.Scan(ctx)
	}
	s.presumesNulls = s.presumesNulls && !to.once && !s.DryRun && s.choice.action == "" && len(s.Key) == 0

	for err == nil {
		s.presumed = nil
		switch err = s.attempt(ctx, to); {
		case errors.Is(err, errNotNull):
			s.presumesNulls, err = false, nil
		case errors.Is(err, format.ErrMisfit):
			err = s.from.Refine(ctx)
		default:
			return err
		}
		if err == nil {
			err = s.to.Discard(ctx)
		}
	}
	return err
}

func (s *stage) attempt(ctx context.Context, to *target) error {
	r, notes, err := s.prepare(ctx, to)
	if _, refused := errors.AsType[*diag.Error](err); (refused || errors.Is(err, errNoColumns)) && r == nil && !s.from.KnowsAllNames() {
		// The column that is missed may be in a part that was not sampled.
		if err = s.from.Scan(ctx); err == nil {
			r, notes, err = s.prepare(ctx, to)
		}
	}
	if errors.Is(err, errNoColumns) {
		return s.whyNoColumns(ctx)
	}
	if err != nil {
		return err
	}
	var reports dataset.Reports
	var rejected int64
	if s.rejects != nil && !s.second {
		if err := s.rejects.start(ctx); err != nil {
			return err
		}
	}
	if s.rejects != nil {
		reports.Reject = func(row format.BadRow) error { rejected++; return s.rejects.add(row) }
	}
	rows, err := to.admit(r.table.over(s.confirmingNulls(s.from.Rows(r.wishes, reports))))
	if err != nil {
		return err
	}
	if s.written, err = s.to.write(ctx, rows, to); err != nil {
		return r.blameTarget(err, to)
	}
	if s.result, s.taken = r, sum(s.from.RowCounts()); s.taken != s.written+rejected {
		return diag.New("read %d rows, but wrote %d and rejected %d", s.taken, s.written, rejected).Try("nothing was published; report this fault")
	}
	if n := r.dropped.Load(); n > 0 {
		notes = append(notes, "--resolve-choice "+s.ResolveChoice+" made nulls of "+diag.Count(n, "value")+" of other types")
	}
	for _, note := range append(s.from.Notes(), notes...) {
		s.note(note)
	}
	return nil
}

// whyNoColumns tells a source that is empty from one whose every row is bad.
func (s *stage) whyNoColumns(ctx context.Context) error {
	rows := s.from.Rows(format.Wishes{}, dataset.Reports{Reject: func(row format.BadRow) error {
		row.Reason.Fix = cmp.Or(row.Reason.Fix, "no row of the source can be read, so check the export that made it")
		return row.Reason
	}})
	if _, err := data.Drain(ctx, rows, s.read.Threads); err != nil {
		return err
	}
	return diag.New("there are no columns to copy, since the source is empty").In(s.From).Try("check the export that made it")
}

// blameTarget says where a type came from, if a value does not fit one that the user did not name.
func (r *result) blameTarget(err error, to *target) error {
	if bad, ok := errors.AsType[*diag.Error](err); ok && errors.Is(bad, value.ErrUnfit) {
		if wish := r.wishes.Fields[data.Fold(bad.Column)]; wish != nil && wish.Implied {
			bad.Fix = "that is the column's type in " + to.url + "; widen it there, " + bad.Fix
		}
	}
	return err
}

// prepare works out the result's columns. If they are at fault, the result is nil.
func (s *stage) prepare(ctx context.Context, to *target) (_ *result, notes []string, err error) {
	r, err := s.shape(s.from, to)
	if err == nil {
		err = to.checkNamed(r.table.t.Fields)
	}
	if err != nil {
		return nil, nil, err
	}
	if s.DropNullFields {
		dropped, err := s.dropNullFields(ctx, r, to)
		if err != nil {
			return r, nil, err
		}
		if dropped != nil {
			notes = append(notes, "dropped what is null in every row: "+diag.List(dropped))
		}
	}
	differences, err := r.conform(to)
	switch {
	case err != nil:
		return nil, nil, err
	case differences == "":
		return r, notes, nil
	case !s.addColumns:
		return nil, nil, to.errColumnsDiffer(differences)
	}
	return r, append(notes, to.url+": the columns differ, and all are kept: "+differences), nil
}

func sum(counts []int64) (total int64) {
	for _, n := range counts {
		total += n
	}
	return total
}
