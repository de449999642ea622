//go:build !amd64

package snappy

func (d *decoder) shortcut() { d.shortcutPortable() }
