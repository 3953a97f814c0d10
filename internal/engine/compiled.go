package engine

import (
	"maps"
	"slices"
)

// Compiled returns the kernels in the device's cache, so that a test can tell which it has reached.
func (d *Device) Compiled() []Kernel {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Collect(maps.Keys(d.programs))
}
