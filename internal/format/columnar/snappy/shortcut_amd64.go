package snappy

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

//go:noescape
func shortcutAVX2(d *decoder)

func (d *decoder) shortcut() {
	if hasVectors {
		shortcutAVX2(d)
	} else {
		d.shortcutPortable()
	}
}
