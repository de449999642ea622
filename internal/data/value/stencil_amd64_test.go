package value

import "testing"

func TestStencilsWithNoAssembly(t *testing.T) {
	if !hasWideVectors {
		t.Skip("the other tests have used none")
	}
	hasWideVectors = false
	defer func() { hasWideVectors = true }()
	TestFloatsAgreeWithTheStandardLibrary(t)
	TestStencilsSpellAsPrintersDo(t)
}
