package cpu

import (
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// Fold sets dst to the fold of src.
func Fold[K arith.Value](j *engine.Job, dst, src engine.View, f spec.Fold[K]) {
	j.Host(func() {
		reciprocals := newSubgroup(f.Reciprocals, spec.Log(src.Rows()))
		input := func(row, i int) int { return row + spec.Reverse(i, f.Bits)*dst.Rows() }
		if f.Reciprocals.BitReversed {
			input = func(row, i int) int { return row<<f.Bits + i }
		}
		eachRun(dst.Rows(), dst.Cols(), func(col, lo, hi int) {
			folded, values := engine.Column[K](dst, col), engine.Column[K](src, col)
			var v [1 << spec.MaxFoldBits]K
			for row := lo; row < hi; row++ {
				for i := range 1 << f.Bits {
					v[i] = values[input(row, i)]
				}
				inverse := reciprocals.point(input(row, 0))
				for level, challenge := range f.Challenges[:f.Bits] {
					for k := range 1 << (f.Bits - 1 - level) {
						odd := arith.Mul(arith.Sub(v[2*k], v[2*k+1]), arith.Mul(inverse, f.Turns[k]))
						v[k] = arith.Add(arith.Add(v[2*k], v[2*k+1]), arith.Mul(odd, challenge))
					}
					inverse.Square(&inverse)
				}
				folded[row] = arith.Mul(v[0], f.Scale)
			}
		})
	})
}
