package cpu

import (
	"math/bits"

	"github.com/starkgpu/starkgpu/internal/algebra"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ops"
	"github.com/starkgpu/starkgpu/internal/vec"
)

// Transforms implements [ops.Transforms].
type Transforms struct{ Job *engine.Job }

var _ ops.Transforms = Transforms{}

// Transform implements [ops.Transforms].
func (c Transforms) Transform(dst, src ops.Matrix, t algebra.Transform) {
	transform := c.plan(dst, t)
	c.Job.Host(func() {
		overColumns(dst.View, func(col int, spread spreader) {
			transform(rows(dst, col, 0, dst.Rows()), rows(src, col, 0, src.Rows()), spread)
		})
	})
}

// plan returns the function that transforms one column into one like dst's. The two may start at the same row.
func (c Transforms) plan(dst ops.Matrix, t algebra.Transform) func(dst, src []uint32, spread spreader) {
	planned, tree := newNetwork(c.Job, dst, t.Root)
	return func(dst, src []uint32, spread spreader) {
		n, f, words := planned, planned.f, planned.f.Of.ElementWords()
		n.tree = engine.Column[uint32](tree, 0)
		block, reversed := f.Slice(dst, 0, 1<<algebra.Log(f.Len(src))), t.SrcReversed
		switch {
		case reversed && len(src) > 0 && len(block) < len(dst):
			bitReverse(block, src, words, spread)
			reversed = false
		case len(src) == 0 || &src[0] != &dst[0]:
			spread(len(block), 16*grain, func(lo, hi int) { pad(block[lo:hi], src[min(lo, len(src)):]) })
		}
		if shortest := min(n.leafRows, shortestFFT); n.fft && f.Len(block) < shortest {
			clear(dst[len(block) : shortest*words])
			block = dst[:shortest*words]
		}
		n.leafRows = min(n.leafRows, f.Len(block))
		before, after := t.Scale, f.Of.One
		if n.fft && n.inverse {
			before = f.Of.Mul(before, f.Of.New(uint64(n.leafRows)))
		}
		if t.Ratio != f.Of.One { // a scale costs nothing beside powers
			before, after = after, before
		}
		scaleByPowers(f, block, before, t.Shift, reversed, spread)

		// Splitting zeros off only copies: the first levels leave the source in every block.
		spread(len(dst)/len(block)-1, 16*grain/len(block), func(lo, hi int) {
			for k := lo; k < hi; k++ {
				copy(dst[(k+1)*len(block):], block)
			}
		})
		n.transposed = reversed && len(block) == len(dst)
		n.run(dst, 0, f.Len(block), spread)
		scaleByPowers(f, dst, after, t.Ratio, !n.transposed, spread)
		if t.DstReversed == n.transposed {
			bitReverse(dst, dst, words, spread)
		}
	}
}

// scaleByPowers multiplies row i, or row reverse(i), of a power of two by scale * ratio^i.
func scaleByPowers(f *vec.Field, x []uint32, scale, ratio algebra.Elem, reversed bool, spread spreader) {
	p, logN := f.Of, algebra.Log(f.Len(x))
	if ratio == p.One {
		if scale != p.One {
			spread(f.Len(x), grain, func(lo, hi int) { f.Prime.Scale(f.Slice(x, lo, hi), f.Slice(x, lo, hi), scale) })
		}
		return
	}
	// Each bit of a row's number has a factor. Those of a run's low bits make a table.
	var factors [32]algebra.Elem
	for bit := range logN {
		if reversed {
			bit = logN - 1 - bit
		}
		factors[bit], ratio = ratio, p.Mul(ratio, ratio)
	}
	runBits, within := min(logN, algebra.Log(vec.Run)), vec.Borrow()
	defer within.Return()
	for k := range p.Degree {
		p.Append(within[:k*p.Words], scale)
	}
	for bit, w := range factors[:runBits] {
		f.Prime.Scale(f.Slice(within[:], 1<<bit, 2<<bit), f.Slice(within[:], 0, 1<<bit), w)
	}
	spread(1<<(logN-runBits), grain>>runBits, func(lo, hi int) {
		// above[bit] is the product of the factors of a run's bits from that one up. The next run changes few of those.
		var above [33]algebra.Elem
		above[logN-runBits] = p.One
		for run, changed := lo, logN-runBits; run < hi; run, changed = run+1, bits.TrailingZeros(uint(run+1))+1 {
			for bit := changed - 1; bit >= 0; bit-- {
				if above[bit] = above[bit+1]; run>>bit&1 == 1 {
					above[bit] = p.Mul(above[bit], factors[runBits+bit])
				}
			}
			rows := f.Slice(x, run<<runBits, (run+1)<<runBits)
			f.Prime.Mul(rows, rows, within[:len(rows)])
			f.Prime.Scale(rows, rows, above[0])
		}
	})
}

// Extend implements [ops.Transforms]. It does both transforms of a column while that is in the cache.
func (c Transforms) Extend(dst, src ops.Matrix, from, to algebra.Domain) {
	if src.Empty() {
		Moves(c).Copy(dst.View, engine.View{})
		return
	}
	// The coefficients lie at the top of dst, in natural order, where the forward transform starts from them.
	inverse, forward := algebra.Extension(src.Rows(), from, to)
	inverse.DstReversed, forward.SrcReversed = false, false
	if vec.For(src.Field).FFT == nil { // which divides by the length anyway
		inverse.Scale, forward.Scale = forward.Scale, inverse.Scale
	}
	interpolate, evaluate := c.plan(src, inverse), c.plan(dst, forward)
	c.Job.Host(func() {
		overColumns(dst.View, func(col int, spread spreader) {
			coefficients := rows(dst, col, 0, src.Rows())
			interpolate(coefficients, rows(src, col, 0, src.Rows()), spread)
			evaluate(rows(dst, col, 0, dst.Rows()), coefficients, spread)
		})
	})
}

// CyclicMul implements [ops.Transforms].
func (c Transforms) CyclicMul(dst, a, b ops.Matrix, n int) {
	domain := dst.Field.Subgroup(true)
	ops.Cyclic(c.Job, dst, a, b, n,
		func(values, coefficients ops.Matrix) { c.Transform(values, coefficients, domain.Forward(false)) },
		func(dst, x, y ops.Matrix) {
			Vectors(c).Pointwise(algebra.Mul, x, x, y)
			c.Transform(x, x, domain.Inverse(n, false))
			Moves(c).Copy(dst.View, x.View)
		})
}
