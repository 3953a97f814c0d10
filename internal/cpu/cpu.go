// Package cpu is the CPU back end. Each exported function queues Go code that
// does what the function of the same name in kernels does on a GPU.
package cpu

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/parallel"
)

// grain is the number of cheap element operations worth a goroutine.
const grain = 1 << 13

// eachRun covers a matrix with runs of rows, on all cores, whatever its shape.
func eachRun(rows, cols int, visit func(col, lo, hi int)) {
	parallel.Range(rows*cols, grain, func(lo, hi int) {
		for lo < hi {
			col, row := lo/rows, lo%rows
			n := min(hi-lo, rows-row)
			visit(col, row, row+n)
			lo += n
		}
	})
}

// Copy sets dst to src, cut short or padded with zeros to dst's rows.
func Copy(j *engine.Job, dst, src engine.View) {
	if dst.Same(src) {
		return
	}
	j.Host(func() {
		size := dst.ElementBytes()
		eachRun(dst.Rows(), dst.Cols(), func(col, lo, hi int) {
			from := engine.Column[byte](src, col)
			pad(engine.Column[byte](dst, col)[lo*size:hi*size], from[min(lo*size, len(from)):])
		})
	})
}

// Zero fills dst with zeros.
func Zero(j *engine.Job, dst engine.View) { Copy(j, dst, engine.View{}) }

// pad copies src to dst, and zeroes the rest of dst.
func pad[T any](dst, src []T) { clear(dst[copy(dst, src):]) }
