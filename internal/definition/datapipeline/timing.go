package datapipeline

import (
	"fmt"
	"math"
	"sort"
	"time"

	"tarn/internal/definition/timetable"
	"tarn/internal/diag"
)

// intervals are a Schedule object.
type intervals struct {
	every       period
	start, end  dateTime
	starts      bool // or else at the first activation
	ends        bool
	occurrences int
	isSeries    bool // so an interval is run when it ends
}

func (s scope) intervals(isSeries bool) intervals {
	v := intervals{every: s.period(), occurrences: s.count("occurrences", 1<<30), isSeries: isSeries}
	v.start, v.starts = s.dateTime("startDateTime")
	v.end, v.ends = s.dateTime("endDateTime")
	return v
}

// nth returns the start of an interval.
func (v intervals) nth(n int) dateTime {
	t, err := v.start.plus(v.every, int64(n))
	if err != nil {
		return dateTime{instant: math.MaxInt64}
	}
	return t
}

func (v intervals) runsAt(n int) int64 {
	if v.isSeries {
		n++
	}
	return v.nth(n).instant
}

func (v intervals) isOver(n int) bool {
	return n >= v.occurrences || v.ends && v.nth(n).instant >= v.end.instant
}

// runBy counts the intervals that AWS would have run by an instant.
func (v intervals) runBy(instant int64) int {
	return sort.Search(v.occurrences, func(n int) bool { return v.runsAt(n) > instant || v.isOver(n) })
}

func (v intervals) Next(after, activated time.Time) time.Time {
	if !v.starts {
		v.start = dateTime{instant: activated.UnixMicro()}
	}
	if n := v.runBy(after.UnixMicro()); !v.isOver(n) && v.runsAt(n) != math.MaxInt64 {
		return time.UnixMicro(v.runsAt(n)).UTC()
	}
	return time.Time{}
}

func (v intervals) String() string {
	text := "every " + v.every.text
	if v.starts {
		text += " from " + textOf(v.start)
	}
	if v.isSeries {
		text += ", as each ends"
	}
	return text
}

// timing finds the schedule that the activities share. One run does them all, so they cannot have several.
func (c *compiler) timing(activities []scope) timetable.Timing {
	t := timetable.Timing{Zone: time.UTC}
	spellings := map[string]bool{}
	for _, s := range activities {
		// What is wrong with a schedule that no field uses does not keep the definition from being run once.
		quiet := *c
		quiet.problems, quiet.notes, quiet.scheduling, s.compiler = nil, nil, true, &quiet
		schedule, isSeries, ok := s.schedule()
		if !ok {
			spellings[""] = true
			continue
		}
		v := schedule.intervals(isSeries)
		t.Schedule, spellings[fmt.Sprint(v, v.occurrences, v.end.instant)] = v, true
		if err := diag.InOrder(quiet.problems); err != nil {
			t.Problem = err
		}
	}
	if len(spellings) > 1 {
		t.Problem = diag.Usage("the activities have different schedules").In(c.file).Try("give each schedule a definition of its own")
	}
	return t
}
