package json

import "golang.org/x/sys/cpu"

var hasShortcut = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

func usualFieldsAVX2(buf *byte, i, open int, expected *guess) (int, *guess)

// usualFields does what tokenizer.object would, for as long as each key is the expected one
// and its value is a scalar in its usual spelling. It returns where it stopped, and what is expected there.
func usualFields(buf []byte, i, open int, expected *guess) (int, *guess) {
	return usualFieldsAVX2(&buf[0], i, open, expected)
}
