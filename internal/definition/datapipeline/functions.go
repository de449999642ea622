package datapipeline

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"tarn/internal/diag"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/lib/timepattern"
)

type function struct {
	arity int
	apply func(arguments []value) (value, error)
}

func functionNamed(name string) (function, error) {
	f, ok := functions()[name]
	if !ok {
		return f, diag.New("there is no function %s", diag.Quote(name)).Suggest(name, slices.Sorted(maps.Keys(functions())))
	}
	return f, nil
}

var functions = sync.OnceValue(func() map[string]function {
	all := map[string]function{
		"year":      part(time.Time.Year),
		"month":     part(func(t time.Time) int { return int(t.Month()) }),
		"day":       part(time.Time.Day),
		"dayOfYear": part(time.Time.YearDay),
		"hour":      part(time.Time.Hour),
		"minute":    part(time.Time.Minute),

		"firstOfMonth": move(func(t time.Time) time.Time { return t.AddDate(0, 0, 1-t.Day()) }),
		"midnight":     move(func(t time.Time) time.Time { return t.Truncate(24 * time.Hour) }),
		"sunday":       move(func(t time.Time) time.Time { return t.AddDate(0, 0, -int(t.Weekday())) }),
		"yesterday":    move(func(t time.Time) time.Time { return t.AddDate(0, 0, -1) }),

		"makeDate":     {3, makeDateTime},
		"makeDateTime": {5, makeDateTime},
		"format":       withDateTime(format),
		"inTimeZone":   withDateTime(inTimeZone),
	}
	for prefix, sign := range map[string]int64{"plus": 1, "minus": -1} {
		all[prefix+"Period"] = withDateTime(func(t dateTime, v value) (value, error) {
			p, err := periodOf(textOf(v))
			if err != nil {
				return nil, err
			}
			return t.plus(p, sign)
		})
		for _, name := range []string{"Minute", "Hour", "Day", "Week", "Month", "Year"} {
			unit, _ := calendar.UnitNamed(name)
			all[prefix+name+"s"] = withDateTime(func(t dateTime, v value) (value, error) {
				n, err := integerOf(v)
				if err != nil {
					return nil, err
				}
				return t.plus(period{count: n, unit: unit}, sign)
			})
		}
	}
	return all
})

func part(of func(local time.Time) int) function {
	return function{1, func(v []value) (value, error) {
		t, err := dateTimeOf(v[0])
		return int64(of(t.local())), err
	}}
}

func move(to func(local time.Time) time.Time) function {
	return function{1, func(v []value) (value, error) {
		t, err := dateTimeOf(v[0])
		return t.atLocal(to(t.local()).UnixMicro()), err
	}}
}

func withDateTime(apply func(dateTime, value) (value, error)) function {
	return function{2, func(v []value) (value, error) {
		t, err := dateTimeOf(v[0])
		if err != nil {
			return nil, err
		}
		return apply(t, v[1])
	}}
}

func makeDateTime(arguments []value) (_ value, err error) {
	var n [5]int64
	for i, v := range arguments {
		if n[i], err = integerOf(v); err != nil {
			return nil, err
		}
	}
	return dateTimeOf(fmt.Sprintf("%04d-%02d-%02dT%02d:%02d:00", n[0], n[1], n[2], n[3], n[4]))
}

func format(t dateTime, pattern value) (value, error) {
	compiled, err := timepattern.CompileJoda(textOf(pattern), int64(t.local().Year()))
	if err != nil {
		return nil, err
	}
	return string(compiled.Append(nil, t.instant, t.zone)), nil
}

func inTimeZone(t dateTime, name value) (value, error) {
	zone, ok := calendar.JavaZone(textOf(name))
	if !ok {
		return nil, fmt.Errorf("%s is not a time zone", diag.Quote(textOf(name)))
	}
	return dateTime{t.instant, zone}, nil
}
