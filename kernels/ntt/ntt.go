// Package ntt plans and runs number-theoretic transforms on a GPU, in any field.
// docs/architecture.md follows one plan from end to end.
package ntt

import (
	"errors"

	"github.com/starkgpu/starkgpu/internal/algebra"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/fault"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/ops"
	"github.com/starkgpu/starkgpu/kernels"
	"github.com/starkgpu/starkgpu/kernels/arith"
	"github.com/starkgpu/starkgpu/kernels/arith/prime"
	"github.com/starkgpu/starkgpu/kernels/vector"
)

// Backend implements [ops.Transforms].
type Backend struct{ Job *engine.Job }

// Transform implements [ops.Transforms].
func (g Backend) Transform(dst, src ops.Matrix, t algebra.Transform) {
	g.transform(dst, src, t, transposition{})
}

// transform takes a transposed side only if dst and src are apart, and a transposed source only with up to maxPadding empty slots.
func (g Backend) transform(dst, src ops.Matrix, t algebra.Transform, transposed transposition) {
	j := g.Job
	if src.Empty() {
		kernels.Zero(j, dst.View)
		return
	}
	if t.SrcReversed && src.Rows() < dst.Rows()>>paddingOf(algebra.Log(dst.Rows()), src.Rows()) {
		// So short a source counts as a longer one, which only the natural order allows.
		natural := ops.Scratch(j, src.Field, src.Rows(), src.Cols())
		kernels.Backend(g).BitReverse(natural.View, src.View)
		src, t.SrcReversed = natural, false
	}
	tr := newTransform(j, t, dst, dst.Rows(), src.Rows(), transposed)
	if !dst.Same(src.View) || !tr.needsRoom() {
		tr.run(j, dst, dst, src, ops.Matrix{})
		return
	}
	var work ops.Matrix
	err := j.Try(func() { work = ops.Workspace(j, dst.Field, dst.Rows(), dst.Cols()) })
	if errors.Is(err, fault.ErrOutOfMemory) {
		// One pass more does it in place.
		t.DstReversed = !t.DstReversed
		g.Transform(dst, src, t)
		kernels.Backend(g).BitReverse(dst.View, dst.View)
		return
	}
	j.Fail(err)
	for lo, hi := range engine.Pieces(dst.Cols(), work.Cols()) {
		tr.run(j, dst.Columns(lo, hi), work.Columns(0, hi-lo), src.Columns(lo, hi), ops.Matrix{})
	}
}

// Extend implements [ops.Transforms].
func (g Backend) Extend(dst, src ops.Matrix, from, to algebra.Domain) {
	if src.Empty() {
		kernels.Zero(g.Job, dst.View)
		return
	}
	inverse, forward := algebra.Extension(src.Rows(), from, to)
	coefficients := ops.Workspace(g.Job, src.Field, src.Rows(), src.Cols())
	transposed := src.Rows() > 1<<maxTileBits && dst.Rows()>>maxPadding <= src.Rows()
	if transposed { // which never takes more passes or exchanges than the natural order, and often fewer
		inverse.DstReversed, forward.SrcReversed = true, true
	}
	for lo, hi := range engine.Pieces(dst.Cols(), coefficients.Cols()) {
		g.Job.Scope(func() {
			g.transform(coefficients.Columns(0, hi-lo), src.Columns(lo, hi), inverse, transposition{dst: transposed})
			g.transform(dst.Columns(lo, hi), coefficients.Columns(0, hi-lo), forward, transposition{src: transposed})
		})
	}
}

// CyclicMul implements [ops.Transforms].
func (g Backend) CyclicMul(dst, a, b ops.Matrix, n int) {
	domain, transposed := dst.Field.Subgroup(true), n > 1<<maxTileBits
	inverse := newTransform(g.Job, domain.Inverse(n, false), dst, n, n, transposition{src: transposed})
	ops.Cyclic(g.Job, dst, a, b, n,
		func(values, coefficients ops.Matrix) {
			g.transform(values, coefficients, domain.Forward(false), transposition{dst: transposed})
		},
		func(dst, x, y ops.Matrix) {
			if dst.Field.Degree > 1 {
				// A pass takes the coefficients of an element apart, so it cannot multiply two.
				vector.Backend(g).Pointwise(algebra.Mul, x, x, y)
				y = ops.Matrix{}
			}
			inverse.run(g.Job, dst, x, x, y)
		})
}

// A transform is a plan with its table, or with neither for one point.
type transform struct {
	*plan
	table engine.View
	lanes int // coefficients of an element that one thread takes
}

// fewTiles is the number for each multiprocessor up to which smaller tiles spread the work better.
const fewTiles = 8

// newTransform plans for n points, and for the field and the columns of dst.
func newTransform(j *engine.Job, t algebra.Transform, dst ops.Matrix, n, srcRows int, transposed transposition) transform {
	if n == 1 {
		return transform{}
	}
	f, pl := dst.Field, planFor(shapeOf(j.Target(), t, dst, n, srcRows, transposed))
	key := engine.TableKey{Name: "ntt", Words: [6]uint64{f.Modulus, uint64(t.Root), uint64(t.Shift), uint64(t.Scale), uint64(t.Ratio), pl.id}}
	return transform{pl, j.Table(key, pl.entries, entryBytes, func(table engine.View) { pl.fillTable(j, f.Base, t, table) }), lanesOf(f, j.Target())}
}

func lanesOf(f *algebra.Field, target ir.Target) int {
	return min(f.Degree&-f.Degree, arith.Format(f, target).MaxLanes)
}

// shapeOf is for two points or more.
func shapeOf(target ir.Target, t algebra.Transform, dst ops.Matrix, n, srcRows int, transposed transposition) shape {
	f, logN := dst.Field, algebra.Log(n)
	format, lanes := arith.Format(f, target), lanesOf(f, target)
	s := shape{
		logN: logN, padding: paddingOf(logN, srcRows),
		srcReversed: t.SrcReversed, dstReversed: t.DstReversed, transposed: transposed,
		hasShift: t.Shift != f.One, hasRatio: t.Ratio != f.One, stride: strideOf(f.Prime, t.Root, format.Root16),
		scarce:       int64(dst.Cols()*f.Degree/lanes)<<logN <= int64(fewTiles*target.Multiprocessors)<<maxTileBits,
		shortRuns:    f.Bytes() >= 8,
		twiddleWords: format.TwiddleWords, slotWords: slotWords(target, lanes*f.Words),
	}
	if !s.hasShift && !s.srcReversed && s.padding <= (logN-1)%registerBits {
		s.padding = 0 // it would spare no step, and give the first one twiddles
	}
	return s
}

// paddingOf returns the number of empty slots. A step needs four slots to fill its
// registers, so a very short source counts as a longer one.
func paddingOf(logN, srcRows int) int {
	return min(logN-max(algebra.Log(srcRows), min(logN, registerBits)), maxPadding)
}

// strideOf returns the odd u for which w^u = root16, where w is the power of root that has order 16.
func strideOf(f *algebra.Prime, root, root16 algebra.Elem) int {
	w := f.Squared(root, f.TwoAdicity-prime.Levels)
	for u, power := 1, w; u < radix; u, power = u+1, f.Mul(power, w) {
		if power == root16 {
			return u
		}
	}
	panic("ntt: a root is not of the field's full order")
}

// needsRoom reports whether the first pass must not write where it reads.
func (tr transform) needsRoom() bool {
	return tr.plan != nil && tr.flips() && tr.logN > tr.passes[0].tileBits
}
