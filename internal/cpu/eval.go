package cpu

import (
	"slices"
	"sync"

	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// Eval sets row i of dst to the values at points[i] of the polynomials with the coefficients in src.
func Eval[K, T arith.Value](j *engine.Job, dst, src engine.View, points []K) {
	points = slices.Clone(points)
	j.Host(func() {
		setAll(dst, sums(src.Rows(), dst.Cols()*len(points), func(cell, lo, hi int) K {
			z := points[cell%len(points)]
			return arith.Mul(horner(engine.Column[T](src, cell/len(points))[lo:hi], z), arith.Pow(z, lo))
		}))
	})
}

// EvalValues is Eval from values on a domain: their dot product with barycentric weights.
func EvalValues[K, T arith.Value](j *engine.Job, dst, src engine.View, on spec.Domain, points []K) {
	points = slices.Clone(points)
	j.Host(func() {
		reciprocals := newSubgroup(on.Reciprocals(), spec.Log(src.Rows()))
		var mu sync.Mutex
		totals := make([]K, dst.Cols()*len(points))
		newParts(src.Rows(), len(points)).each(func(_, point, lo, hi int) {
			line, partial := spec.Barycentric(on, src.Rows(), points[point]), make([]K, dst.Cols())
			var room [cachedRows]K
			for ; lo < hi; lo += cachedRows {
				weights := room[:min(cachedRows, hi-lo)]
				invertLine(weights, line, reciprocals, lo)
				for col := range partial {
					partial[col] = arith.Add(partial[col], dot(weights, engine.Column[T](src, col)[lo:][:len(weights)]))
				}
			}
			mu.Lock()
			defer mu.Unlock()
			for col, x := range partial {
				totals[col*len(points)+point] = arith.Add(totals[col*len(points)+point], x)
			}
		})
		setAll(dst, totals)
	})
}
