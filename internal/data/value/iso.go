package value

import (
	"unsafe"

	"tarn/internal/data"
)

// The kernels for dates and timestamps as ISO 8601 spells them.

const (
	dateLength  = len("2024-01-31")
	clockLength = len("2024-01-31 08:05:59")
)

// pairs turns a word of digit values into one whose byte i is the number that digits i and i+1 spell.
func pairs(w uint64) uint64 { return w*10 + w>>8 }

// calendar remembers the months that it has met, by the eight bytes that spell them, as in 2024-01-.
type calendar [512]month

type month struct {
	spelling uint64
	start    int32  // its first day
	length   uint32 // 0 if there is no such month
}

func (o *Observer) calendar() *calendar {
	if o.months == nil {
		o.months = &calendar{}
	}
	return o.months
}

// slot gives consecutive months different places: the product sums their digits by weight.
func (c *calendar) slot(spelling uint64) *month {
	const digits, weights = 0x000f0f000f0f0000, 120<<39 | 12<<31 | 10<<15 | 1<<7
	return &c[spelling&digits*weights>>55]
}

func (m *month) learn(spelling uint64) {
	const dashes = 0xff<<32 | 0xff<<56
	w := spelling ^ (zeros&^dashes | '-'*ones&dashes)
	*m = month{spelling: spelling}
	if notDigits(w)|w&dashes == 0 {
		w = pairs(w)
		m.start, m.length = civilMonth(uint32(byte(w))*100+uint32(byte(w>>16)), uint32(byte(w>>40)))
	}
}

// day reads the 31 of 2024-01-31.
func (m *month) day(p unsafe.Pointer) (int32, bool) {
	units := uint32(*(*byte)(unsafe.Add(p, 9))) - '0'
	day := (uint32(*(*byte)(unsafe.Add(p, 8)))-'0')*10 + units - 1
	return m.start + int32(day), units <= 9 && day < m.length && *(*byte)(unsafe.Add(p, 8)) >= '0'
}

func (c *calendar) month(p unsafe.Pointer) *month {
	m := c.slot(load(p, 0))
	if m.spelling != load(p, 0) {
		m.learn(load(p, 0))
	}
	return m
}

// isoClock reads the 08:05:59 that follows a date and a space or T.
func isoClock(p unsafe.Pointer) (int32, bool) {
	const colons = 0xff<<16 | 0xff<<40
	between := *(*byte)(unsafe.Add(p, dateLength))
	w := load(p, dateLength+1) ^ (zeros&^colons | ':'*ones&colons)
	bad := notDigits(w) | w&colons
	w = pairs(w)
	hour, minute, second := int32(byte(w)), int32(byte(w>>24)), int32(byte(w>>48))
	return hour*3600 + minute*60 + second, bad == 0 && hour < 24 && minute < 60 && second < 60 && (between == ' ' || between == 'T')
}

// isoTail reads the fraction and zone that may follow the seconds.
func isoTail(p unsafe.Pointer, n uint, m *moment) bool {
	s := dateScanner{rest: unsafe.Slice((*byte)(p), n)[clockLength:]}
	if s.eat('.') {
		m.nanos = s.fraction()
	}
	s.zone(m)
	return !s.failed && len(s.rest) == 0
}

func hasClock(n uint) bool { return n-uint(clockLength) < 32 }

func (c *calendar) dates(fields cursor, i int, out []int32, nulls []bool) int {
	for ; i < len(out); i++ {
		p, n := fields.at(i)
		if nulls[i] = n == 0; nulls[i] {
			continue
		}
		m := c.slot(load(p, 0))
		if m.spelling != load(p, 0) {
			m.learn(load(p, 0))
		}
		days, ok := m.day(p)
		if !ok || n != uint(dateLength) {
			break
		}
		out[i] = days
	}
	return i
}

func (c *calendar) timestamps(fields cursor, i int, out []int64, nulls []bool, t data.Type) int {
	for ; i < len(out); i++ {
		p, n := fields.at(i)
		if nulls[i] = n == 0; nulls[i] {
			continue
		}
		month := c.slot(load(p, 0)) // calendar.month, which is too long to be inlined
		if month.spelling != load(p, 0) {
			month.learn(load(p, 0))
		}
		days, dateOK := month.day(p)
		seconds, clockOK := isoClock(p)
		if !dateOK || !clockOK {
			break
		}
		if n == uint(clockLength) && !t.Zoned && !t.Nanos {
			out[i] = (int64(days)*secondsPerDay + int64(seconds)) * 1e6
			continue
		}
		m := moment{days: days, seconds: seconds}
		ok := hasClock(n) && isoTail(p, n, &m) && m.hasZone == t.Zoned
		ticks, exact := m.ticks(t.TicksPerSecond())
		if !ok || !exact {
			break
		}
		out[i] = ticks
	}
	return i
}

// observe is ObserveOne for the usual date or timestamp.
func (c *calendar) observe(profile *Profile, p unsafe.Pointer, n uint) bool {
	m := moment{hasClock: hasClock(n)}
	ok := m.hasClock || n == uint(dateLength)
	if ok {
		m.days, ok = c.month(p).day(p)
	}
	if ok && m.hasClock {
		m.seconds, ok = isoClock(p)
		ok = ok && (n == uint(clockLength) || isoTail(p, n, &m))
	}
	if ok {
		profile.observeClock(m)
	}
	return ok
}
