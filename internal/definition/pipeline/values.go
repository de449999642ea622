package pipeline

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tarn/internal/diag"
	"tarn/internal/sql/lib/timepattern"
)

const runDate = "run_date"

// values are what ${…} stands for.
type values struct {
	params map[string]string
	date   time.Time // as the pipeline's clocks show it

	spellDate func(pattern string) string // may be nil
}

var (
	placeholder = regexp.MustCompile(`\$?\$\{([^}]*)\}`)
	dateForm    = regexp.MustCompile(`^run_date((?:\s*[-+]\s*\d{1,5}[a-zA-Z]+)*)(?::(.+))?$`)
	dateOffset  = regexp.MustCompile(`([-+])\s*(\d+)([a-zA-Z]+)`)
)

func (v *values) fill(text string) (string, *diag.Error) {
	return v.replace(text, func(_, value string) string { return value }, func(string) bool { return false })
}

// replace passes each value through spell, with the text before it. A name that is unknown is an error unless it is foreign.
func (v *values) replace(text string, spell func(before, value string) string, isForeign func(name string) bool) (string, *diag.Error) {
	var filled strings.Builder
	end := 0
	for _, match := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		filled.WriteString(text[end:match[0]])
		mark, name := text[match[0]:match[1]], text[match[2]:match[3]]
		end = match[1]
		value, known, err := v.lookUp(name)
		switch {
		case strings.HasPrefix(mark, "$$"):
			filled.WriteString(mark[1:])
		case err != nil:
			return "", err
		case known:
			filled.WriteString(spell(filled.String(), value))
		case isForeign(name):
			filled.WriteString(mark)
		default:
			return "", diag.New("%s is not a parameter", diag.Quote(name)).Try("add it under params:, or write $$ for a plain $").
				Suggest(name, append(slices.Sorted(maps.Keys(v.params)), runDate))
		}
	}
	return filled.String() + text[end:], nil
}

func (v *values) lookUp(name string) (value string, known bool, _ *diag.Error) {
	form := dateForm.FindStringSubmatch(name)
	if form == nil {
		value, known = v.params[name]
		return value, known, nil
	}
	date := v.date
	for _, offset := range dateOffset.FindAllStringSubmatch(form[1], -1) {
		n, _ := strconv.Atoi(offset[1] + offset[2])
		day := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, time.UTC)
		switch offset[3] {
		case "h":
			date = date.Add(time.Duration(n) * time.Hour)
		case "d":
			date = onDay(day.AddDate(0, 0, n), date)
		case "w":
			date = onDay(day.AddDate(0, 0, 7*n), date)
		case "M", "mo":
			date = onDay(addMonths(day, n), date)
		case "y":
			date = onDay(addMonths(day, 12*n), date)
		default:
			return "", false, diag.New("%s is no unit of ${%s}", diag.Quote(offset[3]), name).Try("use h, d, w, M (months) or y")
		}
	}
	spelling := cmp.Or(form[2], "yyyy-MM-dd")
	pattern, err := timepattern.SparkWriter(spelling)
	if err != nil {
		return "", false, diag.New("%w", err).Try("write the pattern as Java does, such as yyyyMMdd")
	}
	if v.spellDate != nil {
		return v.spellDate(spelling), true, nil
	}
	_, east := date.Zone()
	return string(pattern.Append(nil, date.UnixMicro()+int64(east)*1e6)), true, nil
}

// onDay moves a time of day to another day. Where the clocks skip midnight, that day begins an hour later.
func onDay(day, clock time.Time) time.Time {
	moved := time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), clock.Location())
	if moved.Day() != day.Day() {
		return moved.Add(time.Hour)
	}
	return moved
}

// addMonths stops at the month's end.
func addMonths(date time.Time, n int) time.Time {
	moved := date.AddDate(0, n, 0)
	if moved.Day() != date.Day() {
		return moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}

// fillSQL fills in a query, in which a value between single quotes stays one string.
func (v *values) fillSQL(text string, hive bool) (string, *diag.Error) {
	escape := strings.NewReplacer("'", "''")
	if hive {
		escape = strings.NewReplacer("'", `\'`, `"`, `\"`, `\`, `\\`, "$", `\u0024`)
	}
	return v.replace(text, func(before, value string) string {
		if endsInString(before, hive) {
			return escape.Replace(value)
		}
		return value
	}, func(string) bool { return hive }) // Hive's own variables are checked with its script
}

func endsInString(sql string, hive bool) bool {
	var closer string
	for i := 0; i < len(sql); i++ {
		switch rest := sql[i:]; {
		case hive && rest[0] == '\\' && (closer == "'" || closer == `"`):
			i++
		case closer != "" && strings.HasPrefix(rest, closer):
			closer = ""
		case closer != "":
		case strings.HasPrefix(rest, "--"):
			closer = "\n"
		case strings.HasPrefix(rest, "/*"):
			closer = "*/"
		case strings.IndexByte("'\"`", rest[0]) >= 0:
			closer = rest[:1]
		}
	}
	return closer == "'" || hive && closer == `"`
}

// variables are the values as a command gets them.
func (v *values) variables() map[string]string {
	date, _, _ := v.lookUp(runDate)
	variables := map[string]string{runDate: date, "TARN_RUN_DATE": date}
	for name, value := range v.params {
		variables[name], variables["TARN_PARAM_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))] = value, value
	}
	return variables
}
