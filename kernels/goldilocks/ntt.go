package goldilocks

import (
	"errors"

	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/fault"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels"
)

// Transform sets dst to the transform of src, which has the same columns. They may be the same.
func Transform(j *engine.Job, dst, src engine.View, t spec.Transform) {
	if src.Empty() {
		kernels.Zero(j, dst)
		return
	}
	if t.SrcReversed && src.Rows() < dst.Rows()>>paddingOf(spec.Log(dst.Rows()), src.Rows()) {
		// So short a source counts as a longer one, which only the natural order allows.
		natural := j.Scratch(src.Rows(), src.Cols(), src.ElementBytes())
		kernels.BitReverse(j, natural, src)
		src, t.SrcReversed = natural, false
	}
	tr := newTransform(j, t, dst, dst.Rows(), src.Rows())
	if !dst.Same(src) || !tr.needsRoom() {
		tr.run(j, dst, dst, src, engine.View{})
		return
	}
	var work engine.View
	err := j.Try(func() { work = j.Workspace(dst.Rows(), dst.Cols(), dst.ElementBytes()) })
	if errors.Is(err, fault.ErrOutOfMemory) {
		// One pass more does it in place.
		t.DstReversed = !t.DstReversed
		Transform(j, dst, src, t)
		kernels.BitReverse(j, dst, dst)
		return
	}
	j.Fail(err)
	for lo, hi := range engine.Pieces(dst.Cols(), work.Cols()) {
		tr.run(j, dst.Columns(lo, hi), work.Columns(0, hi-lo), src.Columns(lo, hi), engine.View{})
	}
}

// Extend sets dst to the values on to of the polynomials that have the values src on from.
func Extend(j *engine.Job, dst, src engine.View, from, to spec.Domain) {
	if src.Empty() {
		kernels.Zero(j, dst)
		return
	}
	inverse, forward := spec.Extension(src.Rows(), from, to)
	coefficients := j.Workspace(src.Rows(), src.Cols(), src.ElementBytes())
	for lo, hi := range engine.Pieces(dst.Cols(), coefficients.Cols()) {
		j.Scope(func() {
			Transform(j, coefficients.Columns(0, hi-lo), src.Columns(lo, hi), inverse)
			Transform(j, dst.Columns(lo, hi), coefficients.Columns(0, hi-lo), forward)
		})
	}
}

// A transform is a plan with its table, or with neither for one point.
type transform struct {
	*plan
	table engine.View
}

// fewTiles is the number for each multiprocessor up to which smaller tiles spread the work better.
const fewTiles = 8

// newTransform plans for n points, and for the columns of dst.
func newTransform(j *engine.Job, t spec.Transform, dst engine.View, n, srcRows int) transform {
	logN := spec.Log(n)
	if logN == 0 {
		return transform{}
	}
	s := shape{
		logN: logN, padding: paddingOf(logN, srcRows),
		srcReversed: t.SrcReversed, dstReversed: t.DstReversed,
		hasShift: !t.Shift.IsOne(), hasRatio: !t.Ratio.IsOne(), stride: strideOf(t.Root), target: j.Target(),
	}
	s.scarce = int64(dst.Cols()*Degree(dst))<<logN <= int64(fewTiles*s.target.Multiprocessors)<<maxTileBits
	if !s.hasShift && !s.srcReversed && s.padding <= (logN-1)%registerBits {
		s.padding = 0 // it would spare no step, and give the first one twiddles
	}
	pl := planFor(s)
	key := engine.TableKey{Name: "ntt", Words: [6]uint64{t.Root[0], t.Shift[0], t.Scale[0], t.Ratio[0], pl.id}}
	return transform{pl, j.Table(key, pl.entries, entryBytes, func(table engine.View) { pl.fillTable(j, t, table) })}
}

// paddingOf returns the number of empty slots. A step needs four slots to fill its
// registers, so a very short source counts as a longer one.
func paddingOf(logN, srcRows int) int {
	return min(logN-max(spec.Log(srcRows), min(logN, registerBits)), maxPadding)
}

// strideOf returns the odd u for which (root^(2^28))^u = 2^12.
func strideOf(root fr.Element) int {
	w, want := spec.Squared(root, spec.TwoAdicity-registerBits), fr.NewElement(1<<12)
	u := 1
	for power := w; power != want; power.Mul(&power, &w) {
		u++
	}
	return u
}

// needsRoom reports whether the first pass must not write where it reads.
func (tr transform) needsRoom() bool {
	return tr.plan != nil && tr.flips() && tr.logN > tr.passes[0].tileBits
}

// run takes src, times factor unless that is empty, through work to dst. work has
// the transform's length, and dst at most that.
func (tr transform) run(j *engine.Job, dst, work, src, factor engine.View) {
	if tr.plan == nil {
		if factor.Empty() {
			kernels.Copy(j, dst, src)
		} else {
			Pointwise(j, spec.Mul, dst, src, factor)
		}
		return
	}
	for lo, hi := range engine.Pieces(dst.Cols(), dst.Cols(), dst, work, src, factor) {
		from := src.Columns(lo, hi)
		for i := range tr.passes {
			p, tileBits, to := tr.passes[i].params, tr.passes[i].tileBits, work.Columns(lo, hi)
			if i == len(tr.passes)-1 {
				to = dst.Columns(lo, hi)
			}
			p.Degree, p.Cols, p.Factor = uint32(Degree(dst)), uint32(hi-lo), p.Src
			bindSide(&p.Src, from)
			bindSide(&p.Dst, to)
			groups := Degree(dst) * engine.Groups(hi-lo, 1<<max(tileBits-tr.logN, 0)) << p.TileBits
			if (i%2 == 1) != tr.srcReversed {
				p.LastGroup = uint32(groups - 1) // what the pass before wrote last is still in the cache
			}
			if i == 0 && !factor.Empty() {
				bindSide(&p.Factor, factor.Operand(lo, hi))
				engine.Launch(j, passKernel{tileBits, true}, groups, &p, to, from, tr.table, factor.Operand(lo, hi))
			} else {
				engine.Launch(j, passKernel{tileBits, false}, groups, &p, to, from, tr.table)
			}
			from = to
		}
	}
}

// bindSide completes a side's parameters for a matrix.
func bindSide(side *sideParams[uint32], v engine.View) {
	side.Layout, side.Rows = v.Layout(), uint32(v.Rows())
	for i, row := range side.Down {
		col := side.Across[i]
		side.Offsets[i] = (col*side.Layout.Stride + row) * uint32(Degree(v))
		side.LastRow, side.LastCol = max(side.LastRow, row), max(side.LastCol, col)
	}
}
