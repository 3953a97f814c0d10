//go:build !race

// The race detector makes a sync.Pool drop what it is given.

package engine_test

import (
	"runtime"
	"testing"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/ntt"
)

// The count includes the goroutine that gives the driver its commands.
func TestWarmTransformAllocatesNothing(t *testing.T) {
	// AllocsPerRun uses one thread, on which the queue fills. The warming must fill it too, and a change of threads empties pools.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, wide := range []bool{false, true} {
		d, _ := startIdler(t, wide)
		for _, rows := range []int{1 << 4, 1 << 16} {
			b, err := buffer.New[field.Element](d, rows, 4)
			must(t, err)
			dst, src := b.Columns(0, 2), b.Columns(2, 4)
			short, coset := src.Slice(0, rows/4), ntt.Domain{Shift: field.NewElement(7), Root: ntt.Plonky2Root(), BitReversed: true}
			for name, call := range map[string]func() error{
				"apart":                func() error { return ntt.Forward(dst, src, ntt.Domain{}) },
				"in place":             func() error { return ntt.Forward(dst, dst, ntt.Domain{}) },
				"padded, onto a coset": func() error { return ntt.Forward(dst, short, coset, ntt.ReversedCoefficients()) },
			} {
				warm := func() { must(t, call()) }
				for range 1000 { // so that the queue has been full, and its batches are pooled
					warm()
				}
				if allocations := testing.AllocsPerRun(1000, warm); allocations > 0 {
					t.Errorf("%d rows, %s: a call makes %v allocations", rows, name, allocations)
				}
			}
		}
	}
}
