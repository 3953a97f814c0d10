package goldilocks

import (
	"slices"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels"
)

// leadingKernel walks columns from their last rows, where a polynomial's leading
// coefficients are. It either copies them in that order, or counts the zeros there.
type leadingKernel struct{ counts bool }

type leadingParams[W ir.Param] struct {
	Grid         kernels.Grid[W] // of Elems
	Dst, Src     engine.Layout[W]
	Rows, Degree W
}

func (k leadingKernel) Build(b *ir.Builder) {
	p := ir.Params[leadingParams[ir.Word]](b)
	src, c := b.Data("src", 2), kernels.CellAt(b, p.Grid, 1, ir.Const(0))
	fromEnd, term := c.Row.DivMod(p.Degree)
	row := p.Rows.Sub(ir.Const(1)).Sub(fromEnd)
	x := Load(src, engine.Index(p.Src, row.Mul(p.Degree).Add(term), c.Col), 1)
	if !k.counts {
		dst := b.Data("dst", 2)
		b.If(c.Inside, func() { Store(dst, c.In(p.Dst), x) })
		return
	}
	zeros, at := b.Atomics("zeros"), p.Dst.Offset.Add(c.Col)
	// Looking first spares all but the earliest threads the contended operation.
	b.If(NewField(b, 1).IsZero(x).Not().And(fromEnd.Lt(zeros.Load(at))), func() { zeros.Min(at, fromEnd) })
}

func (k leadingKernel) launch(j *engine.Job, dst engine.View, layout engine.Layout[uint32], src engine.View) {
	grid, groups := kernels.NewGrid(src.Rows()*Degree(src), src.Cols(), ir.MaxThreads)
	engine.Launch(j, k, groups, &leadingParams[uint32]{grid, layout, elemLayout(src), uint32(src.Rows()), uint32(Degree(src))}, src, dst)
}

// Reverse sets dst to src's rows in the opposite order. They are disjoint, and not empty.
func Reverse(j *engine.Job, dst, src engine.View) {
	for lo, hi := range engine.Pieces(dst.Cols(), dst.Cols(), dst, src) {
		to := dst.Columns(lo, hi)
		leadingKernel{}.launch(j, to, elemLayout(to), src.Columns(lo, hi))
	}
}

// LeadingZeros sets word c of the column dst to the number of zeros that end column c of src, which is not empty.
func LeadingZeros(j *engine.Job, dst, src engine.View) {
	engine.Put(j, dst, slices.Repeat([]uint32{uint32(src.Rows())}, src.Cols()))
	for lo, hi := range engine.Pieces(src.Cols(), src.Cols(), src) {
		leadingKernel{counts: true}.launch(j, dst, dst.Slice(lo, hi).Layout(), src.Columns(lo, hi))
	}
}
