package cpu

import (
	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/parallel"
	"github.com/starkgpu/starkgpu/internal/product"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// Transform sets dst to the transform of src, which has the same columns. They may be the same.
func Transform(j *engine.Job, dst, src engine.View, t spec.Transform) {
	factors := factorTree(j, t.Root, dst.Rows())
	j.Host(func() {
		overColumns(dst, func(col int, spread spreader) {
			transform(engine.Column[uint64](dst, col), engine.Column[uint64](src, col),
				network{tree: engine.Column[uint64](factors, 0), width: degree(dst)}, t, spread)
		})
	})
}

// factorTree returns the tree for n points: entry k is the root raised to the reversed bits of k.
func factorTree(j *engine.Job, root fr.Element, n int) engine.View {
	key := engine.TableKey{Name: "factor tree", Words: [6]uint64{root[0], uint64(n)}}
	return j.Table(key, max(n/2, 1), fr.Bytes, func(table engine.View) {
		j.Host(func() {
			t := engine.Column[uint64](table, 0)
			t[0] = fr.One()[0]
			for level := 0; 1<<level < len(t); level++ {
				w := spec.Squared(root, spec.TwoAdicity-level-2)[0]
				parallel.Range(1<<level, grain, func(lo, hi int) {
					for k := lo; k < hi; k++ {
						t[1<<level+k] = mulWords(t[k], w)
					}
				})
			}
		})
	})
}

func transform(dst, src []uint64, n network, t spec.Transform, spread spreader) {
	block, reversed := dst[:n.width<<spec.Log(len(src)/n.width)], t.SrcReversed
	switch {
	case reversed && len(src) > 0 && len(block) < len(dst):
		bitReverse(block, src, n.width, spread)
		reversed = false
	case len(src) == 0 || &src[0] != &dst[0]:
		spread(len(block), 8*grain, func(lo, hi int) { pad(block[lo:hi], src[min(lo, len(src)):]) })
	}
	scaleByPowers(block, n.width, fr.One(), t.Shift, reversed, spread)

	// Splitting zeros off only copies: the first levels leave the source in every block.
	spread(len(dst)/len(block)-1, 8*grain/len(block), func(lo, hi int) {
		for k := lo; k < hi; k++ {
			copy(dst[(k+1)*len(block):], block)
		}
	})
	n.merging = reversed && len(block) == len(dst)
	n.run(dst, 0, len(block), spread)

	scaleByPowers(dst, n.width, t.Scale, t.Ratio, !n.merging, spread)
	if t.DstReversed == n.merging {
		bitReverse(dst, dst, n.width, spread)
	}
}

// scaleByPowers multiplies row i, or row reverse(i), of a power of two by scale * ratio^i.
func scaleByPowers(x []uint64, width int, scale, ratio fr.Element, reversed bool, spread spreader) {
	if scale.IsOne() && ratio.IsOne() {
		return
	}
	// A row's factor is that of its run times that of its place in the run.
	logN := spec.Log(len(x) / width)
	runBits := min(logN, 8)
	index := func(row int) int {
		if reversed {
			return spec.Reverse(row, logN)
		}
		return row
	}
	var within [1 << 8]uint64
	within[0] = scale[0]
	for bit := range runBits {
		w := spec.Pow(ratio, uint64(index(1<<bit)))[0]
		for i := range 1 << bit {
			within[1<<bit+i] = mulWords(within[i], w)
		}
	}
	spread(1<<(logN-runBits), grain>>runBits, func(lo, hi int) {
		for run := lo; run < hi; run++ {
			rows := x[run<<runBits*width:][:width<<runBits]
			if ratio.IsOne() {
				for i, word := range rows {
					rows[i] = mulWords(word, scale[0])
				}
				continue
			}
			w := spec.Pow(ratio, uint64(index(run<<runBits)))[0]
			for i, v := range within[:1<<runBits] {
				factor := mulWords(v, w)
				for k := i * width; k < (i+1)*width; k++ {
					rows[k] = mulWords(rows[k], factor)
				}
			}
		}
	})
}

// Extend sets dst to the values on to of the polynomials that have the values src on from.
func Extend(j *engine.Job, dst, src engine.View, from, to spec.Domain) {
	if src.Empty() {
		Zero(j, dst)
		return
	}
	// The coefficients lie at the top of dst, in natural order, where the forward transform starts from them.
	inverse, forward := spec.Extension(src.Rows(), from, to)
	inverse.DstReversed, forward.SrcReversed = false, false
	coefficients := dst.Slice(0, src.Rows())
	Transform(j, coefficients, src, inverse)
	Transform(j, dst, coefficients, forward)
}

// CyclicMul sets dst to the first coefficients of a * b modulo x^n - 1. n is a
// power of two that a column can hold, and no view has more rows or none. b may
// have one column, and dst may be a or b.
func CyclicMul(j *engine.Job, dst, a, b engine.View, n int) {
	domain := spec.Subgroup(true)
	product.Cyclic(j, dst, a, b, n,
		func(values, coefficients engine.View) { Transform(j, values, coefficients, domain.Forward(false)) },
		func(dst, x, y engine.View) {
			Pointwise(j, spec.Mul, x, x, y)
			Transform(j, x, x, domain.Inverse(n, false))
			Copy(j, dst, x)
		})
}

// PolyMul sets dst to a * b, cut short or padded with zeros to dst's rows. b may
// have one column, and dst may be a or b.
func PolyMul(j *engine.Job, dst, a, b engine.View) {
	product.Mul(j, product.Backend{CyclicMul: CyclicMul, Pointwise: Pointwise, Copy: Copy}, dst, a, b)
}
