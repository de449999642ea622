// Package calendar is arithmetic on the proleptic Gregorian calendar and on time zones.
// A date is days since 1970, and a timestamp is microseconds since then.
package calendar

import "tarn/internal/sql/lib/unsupported"

// Lengths of time, in microseconds.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
	Week              = 7 * Day
)

// maxDays keeps timestamps, with any zone's offset, clear of the ends of int64.
const maxDays = 106_000_000

// ErrRange is the error for a time that a timestamp cannot hold.
var ErrRange = unsupported.Errorf("a date is more than 290,000 years away")

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(v, by int64) int64 {
	if v < 0 {
		return (v+1)/by - 1
	}
	return v / by
}

// FloorMod is the remainder of FloorDiv.
func FloorMod(v, by int64) int64 { return v - FloorDiv(v, by)*by }

// Floor rounds down to a multiple of step.
func Floor(v, step int64) int64 { return FloorDiv(v, step) * step }

// Tick is the least time that a number of digits after the second can tell.
func Tick(precision int) int64 {
	return [...]int64{1e6, 1e5, 1e4, 1e3, 100, 10, 1}[min(precision, 6)]
}

// Round rounds to a number of digits after the second, and halves to the later time.
func Round(t int64, precision int) int64 { return Floor(t+Tick(precision)/2, Tick(precision)) }

// Date is a day as it is written. The year before 1 is 0.
type Date struct{ Year, Month, Day int64 }

// Years are counted from March here, so that a leap day is the last of its year.
const (
	daysPer400Years = 146_097
	marchOfYearZero = -719_468
)

// DateOf returns the date of a day.
func DateOf(days int64) Date {
	days -= marchOfYearZero
	cycle := FloorDiv(days, daysPer400Years)
	day := uint32(days - cycle*daysPer400Years)
	year := (day - day/1460 + day/36524 - day/146096) / 365
	day -= 365*year + year/4 - year/100
	month := (5*day + 2) / 153
	d := Date{cycle*400 + int64(year), int64(month) + 3, int64(day-(153*month+2)/5) + 1}
	if d.Month > 12 {
		d.Year, d.Month = d.Year+1, d.Month-12
	}
	return d
}

// Split returns the date of a timestamp, and the time since its midnight.
func Split(t int64) (Date, int64) { return DateOf(FloorDiv(t, Day)), FloorMod(t, Day) }

// Days counts the days from 1970 to d.
func (d Date) Days() int64 {
	year, month := d.Year, d.Month-3
	if month < 0 {
		year, month = year-1, month+12
	}
	cycle := FloorDiv(year, 400)
	year -= cycle * 400
	return cycle*daysPer400Years + 365*year + year/4 - year/100 + (153*month+2)/5 + d.Day - 1 + marchOfYearZero
}

// Valid reports whether there is such a day.
func (d Date) Valid() bool {
	return 1 <= d.Month && d.Month <= 12 && 1 <= d.Day && d.Day <= d.MonthLength()
}

// MonthLength is the number of days in d's month.
func (d Date) MonthLength() int64 {
	if d.Month == 2 && d.Year%4 == 0 && (d.Year%100 != 0 || d.Year%400 == 0) {
		return 29
	}
	return [...]int64{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[d.Month-1]
}

// YearDay numbers d within its year, from 1.
func (d Date) YearDay() int64 { return d.Days() - Date{d.Year, 1, 1}.Days() + 1 }

// AddMonths moves d by months, to the month's last day if it is too short.
func (d Date) AddMonths(months int64) Date {
	months += d.Year*12 + d.Month - 1
	d.Year, d.Month = FloorDiv(months, 12), FloorMod(months, 12)+1
	d.Day = min(d.Day, d.MonthLength())
	return d
}

// MonthsFrom counts the first days of a month that lie after start, up to d.
func (d Date) MonthsFrom(start Date) int64 { return (d.Year-start.Year)*12 + d.Month - start.Month }

// At returns the timestamp at a time after a day's midnight.
func At(days, clock int64) (int64, error) {
	if whole := days + clock/Day; whole < -maxDays || whole > maxDays {
		return 0, ErrRange
	}
	return days*Day + clock, nil
}

// Clock returns the time since midnight, if a clock can show it.
func Clock(hour, minute, second int64) (int64, bool) {
	return hour*Hour + minute*Minute + second*Second, uint64(hour) < 24 && uint64(minute) < 60 && uint64(second) < 60
}

// Weekday numbers a day as ISO 8601 does, from 1 for Monday.
func Weekday(days int64) int64 { return FloorMod(days+3, 7) + 1 }

// WeekOf returns the ISO 8601 week of a day, and the year that it counts in.
func WeekOf(days int64) (year, week int64) {
	thursday := DateOf(days + 4 - Weekday(days))
	return thursday.Year, (thursday.YearDay()-1)/7 + 1
}

// FirstWeek returns the Monday of a year's first ISO 8601 week.
func FirstWeek(year int64) int64 {
	fourth := Date{year, 1, 4}.Days()
	return fourth + 1 - Weekday(fourth)
}
