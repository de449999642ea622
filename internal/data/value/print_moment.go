package value

import (
	"math/bits"

	"tarn/internal/data"
)

// dateWords spells a date. It counts years from March, which puts each leap day
// last, and from so long ago that every date is a positive number of days.
func dateWords(days int64) (era, yearAndMonth, dayOfMonth uint64) {
	const daysPer400Years, daysPer4Years, cyclesBack, marchOfYear0 = 146097, 1461, 1 << 14, -719468
	quarters := 4*uint64(days-marchOfYear0+cyclesBack*daysPer400Years) + 3
	century := quarters / daysPer400Years
	inCentury := uint32(quarters-century*daysPer400Years) | 3
	year := uint64(inCentury / daysPer4Years)
	dayOfYear := (uint64(inCentury) - year*daysPer4Years) / 4
	monthAndDay := uint64(monthsAndDays[dayOfYear%512])
	year += uint64(bit(dayOfYear >= 306))
	century -= 4 * cyclesBack
	if century >= 100 || year == 100 {
		sign, size := signAndSize(int64(100*century + year))
		era = trimLeft(spreadDigits(size/1e4), 0)
		era = era>>(bits.TrailingZeros64(era)&56)<<8 | sign
		century, year = size%1e4/100, size%100
	}
	digits := spreadPairs(century|year<<16)&0xffffffff | zeros>>32
	return era, digits | monthAndDay&0xffff<<40 | '-'<<32 | '-'<<56, monthAndDay >> 16
}

// monthsAndDays spells each day of a year that starts in March, as MMDD.
var monthsAndDays = func() (days [512]uint32) {
	for dayOfYear := range uint64(366) {
		month := (5*dayOfYear + 2) / 153
		day := dayOfYear - (153*month+2)/5 + 1
		days[dayOfYear] = uint32(spreadPairs((month+2)%12+1|day<<16) | zeros)
	}
	return days
}()

// clockWords spells less than 100 hours, without the zeros that end a fraction.
func clockWords(seconds, nanos uint64) (clock, tenths, rest uint64) {
	minutes, hours := uint64(uint32(seconds)/60), uint64(uint32(seconds)/3600)
	w := spreadPairs(hours|(minutes-60*hours)<<16|(seconds-60*minutes)<<32) | zeros
	clock = w&0xffff | ':'<<16 | w>>16&0xffff<<24 | ':'<<40 | w>>32<<48
	if nanos == 0 {
		return clock, 0, 0
	}
	return clock, '.' | ('0'+nanos/1e8)<<8, trimRight(spreadDigits(nanos%1e8), 0)
}

type timestampWords = [7]uint64

func spellTimestamp(words *timestampWords, ticks int64, t *data.Type) {
	var seconds int64
	var nanos uint64
	if t.Nanos {
		seconds, nanos = floorDiv(ticks, 1e9)
	} else {
		seconds, nanos = floorDiv(ticks, 1e6)
		nanos *= 1000
	}
	days, clock := floorDiv(seconds, secondsPerDay)
	zoned := uint64(bit(t.Zoned))
	words[0], words[1], words[2] = dateWords(days)
	words[2] |= (' ' + zoned*('T'-' ')) << 16
	words[3], words[4], words[5] = clockWords(clock, nanos)
	words[6] = zoned * 'Z'
}

func floorDiv(v, by int64) (quotient int64, rest uint64) {
	quotient, signed := v/by, v%by
	return quotient + signed>>63, uint64(signed + signed>>63&by)
}

func printDate(dst []byte, c *data.Column, i int) []byte {
	var words [3]uint64
	words[0], words[1], words[2] = dateWords(int64(data.Values[int32](c)[i]))
	return Squeeze(dst, words[:])
}

// printTime spells a time outside the day, such as 24:00:00, as it is.
func printTime(dst []byte, c *data.Column, i int) []byte {
	var words [5]uint64
	sign, ticks := signAndSize(data.Values[int64](c)[i])
	perSecond := uint64(c.Type.TicksPerSecond())
	seconds := ticks / perSecond
	words[0], words[1] = sign, trimLeft(spreadDigits(seconds/(100*3600)), 0)
	words[2], words[3], words[4] = clockWords(seconds%(100*3600), ticks%perSecond*(1e9/perSecond))
	return Squeeze(dst, words[:])
}

func printTimestamp(dst []byte, c *data.Column, i int) []byte {
	var words timestampWords
	spellTimestamp(&words, data.Values[int64](c)[i], &c.Type)
	return Squeeze(dst, words[:])
}
