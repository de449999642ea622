//go:build !amd64

package json

const hasShortcut = false

func usualFields(_ []byte, i, _ int, expected *guess) (int, *guess) { return i, expected }
