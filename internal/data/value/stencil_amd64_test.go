package value

import "testing"

func TestStencilsWithoutAVX512(t *testing.T) {
	if !hasWideVectors {
		t.Skip("the other tests have run without it")
	}
	hasWideVectors = false
	defer func() { hasWideVectors = true }()
	TestFloatsAgreeWithTheStandardLibrary(t)
	TestStencilsSpellAsPrintersDo(t)
}
