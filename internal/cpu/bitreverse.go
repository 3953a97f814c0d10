package cpu

import (
	"runtime"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/parallel"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// A spreader runs a loop over [0, n), on all cores or on one.
type spreader func(n, grain int, body func(lo, hi int))

func serially(n, _ int, body func(lo, hi int)) { body(0, n) }

// overColumns gives each core whole columns if there are enough, or they are
// short. Otherwise it takes them in turn, and visit spreads each over the cores.
func overColumns(v engine.View, visit func(col int, spread spreader)) {
	var across, within spreader = serially, parallel.Range
	if cores := runtime.GOMAXPROCS(0); v.Cols() >= 4*cores || v.Cols()%cores == 0 || v.Rows() < grain {
		across, within = within, across
	}
	across(v.Cols(), grain/v.Rows(), func(lo, hi int) {
		for col := lo; col < hi; col++ {
			visit(col, within)
		}
	})
}

// BitReverse sets row i of dst to row reverse(i) of src.
func BitReverse(j *engine.Job, dst, src engine.View) {
	j.Host(func() {
		overColumns(dst, func(col int, spread spreader) {
			if size := dst.ElementBytes(); size%8 == 0 {
				bitReverse(engine.Column[uint64](dst, col), engine.Column[uint64](src, col), size/8, spread)
			} else {
				bitReverse(engine.Column[uint32](dst, col), engine.Column[uint32](src, col), size/4, spread)
			}
		})
	})
}

// bitReverse works on rows of width items, in place or not. Like the GPU's kernel
// it swaps square tiles, so that each cache line is fetched once.
func bitReverse[T any](dst, src []T, width int, spread spreader) {
	logN := spec.Log(len(dst) / width)
	sideBits := min(5, logN/2)
	side, middleBits := 1<<sideBits, logN-2*sideBits
	run := side * width
	var flipped [32]int
	for i := range side {
		flipped[i] = spec.Reverse(i, sideBits)
	}
	spread(1<<middleBits, grain/(side*side), func(lo, hi int) {
		tiles := make([]T, 2*side*run)
		for n := lo; n < hi; n++ {
			middle := n * 0x3779b1 & (1<<middleBits - 1) // an odd factor shares the skipped pairs out evenly
			pair := [2]int{middle, spec.Reverse(middle, middleBits)}
			if pair[0] > pair[1] {
				continue
			}
			for t, m := range pair {
				for high := range side {
					copy(tiles[(t*side+high)*run:][:run], src[(high<<middleBits+m)*run:])
				}
			}
			for t, m := range pair {
				for high := range side {
					to, from := dst[(high<<middleBits+m)*run:][:run], tiles[(1-t)*side*run+flipped[high]*width:]
					for k := range width {
						for low, f := range flipped[:side] {
							to[low*width+k] = from[f*run+k]
						}
					}
				}
			}
		}
	})
}
