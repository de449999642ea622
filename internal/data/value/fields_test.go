package value

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

const null = "<null>"

// fieldsOf lays texts out among bytes that would mislead a kernel that read past a field.
func fieldsOf(texts ...string) *Fields {
	noise := strings.Repeat("7-.e", Pad/4)
	buf := []byte(noise)
	f := &Fields{Stride: 2}
	for i, text := range texts {
		if text == null {
			f.AddNull()
			continue
		}
		f.Add(len(buf), len(buf)+len(text))
		buf = append(append(buf, text...), noise[i%4])
	}
	buf = append(buf, noise...)
	f.Buf = buf
	return f
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

func randomDigits(r *rand.Rand, n int) string {
	digits := make([]byte, n)
	for i := range digits {
		digits[i] = '0' + byte(r.IntN(10))
	}
	return string(digits)
}

// randomNumber returns a number of the given style as programs print them.
func randomNumber(r *rand.Rand, style int) string {
	f := r.NormFloat64() * math.Pow10(r.IntN(24)-10)
	switch style {
	case 0:
		return strconv.Itoa(r.IntN(2000) - 300)
	case 1:
		return strconv.FormatInt(int64(r.Uint64())>>r.IntN(64), 10)
	case 2:
		return strconv.FormatFloat(float64(r.IntN(200000)-50000)/100, 'f', r.IntN(4), 64)
	case 3:
		return fmt.Sprintf("%.17g", f)
	case 4:
		return strconv.FormatFloat(f, "efg"[r.IntN(3)], -1, 64)
	case 5:
		return strconv.FormatFloat(float64(float32(f)), 'f', r.IntN(20), 64) // often a tie in the last digit
	case 6:
		return strconv.FormatFloat(math.Float64frombits(r.Uint64()&^(1<<62>>r.IntN(2))), 'E', r.IntN(22)-1, 64)
	case 7: // padded with zeros, and often midway between two doubles
		return strconv.FormatFloat(r.NormFloat64()*math.Pow10(15+r.IntN(8)), 'f', -r.IntN(2), 64) + [...]string{"", ".0"}[r.IntN(2)]
	}
	return strings.TrimLeft(randomDigits(r, r.IntN(14)), "0") + "." + randomDigits(r, 1+r.IntN(12))
}

const numberStyles = 9

// spoil sometimes changes, adds or drops a byte.
func spoil(r *rand.Rand, text string, rate float64) string {
	const bytes = "00..,,--+eE :/T9Z\x00\xb0é"
	if r.Float64() >= rate {
		return text
	}
	at := r.IntN(len(text) + 1)
	switch r.IntN(8) {
	case 0:
		return null
	case 1:
		return text[:at]
	case 2:
		return text[:r.IntN(at+1)] + text[at:]
	}
	return spoil(r, text[:at]+string(bytes[r.IntN(len(bytes))])+text[min(at+r.IntN(2), len(text)):], 0.2)
}
