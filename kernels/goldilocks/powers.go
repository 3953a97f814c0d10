package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
)

// powersKernel writes a geometric progression. A thread finds its first term
// from the bits of its row, and steps on by a workgroup's worth of rows.
type powersKernel variant

type powersParams[W ir.Param] struct {
	Squares     [32]scalar[W] // ratio^(2^k)
	First       scalar[W]
	Dst         engine.Layout[W]
	Rows, Tiles W
}

const powersPerGroup = 32 * ir.MaxThreads

func (k powersKernel) Build(b *ir.Builder) {
	p := ir.Params[powersParams[ir.Word]](b)
	dst, f := b.Data("dst", 2), NewField(b, variant(k).degree())
	col, tile := b.Group().DivMod(p.Tiles)
	start := tile.Mul(ir.Const(powersPerGroup)).Add(b.Thread())
	b.If(start.Lt(p.Rows), func() {
		first := f.iterate(ir.Const(0), ir.Const(len(p.Squares)), f.param(p.First), func(bit ir.Word, x Value) Value {
			return f.when(start.ShrBy(bit).Low(1).NonZero(), x, func() Value { return f.Mul(x, f.param(ir.ParamAt(p.Squares[:], bit))) })
		})
		steps := p.Rows.Sub(start).Min(ir.Const(powersPerGroup)).Add(ir.Const(ir.MaxThreads - 1)).Shr(threadBits)
		f.iterate(ir.Const(0), steps, first, func(i ir.Word, x Value) Value {
			Store(dst, engine.Index(p.Dst, start.Add(i.Shl(threadBits)), col), x)
			return f.Mul(x, f.param(p.Squares[threadBits]))
		})
	})
}

// Powers sets row i of dst to first * ratio^i.
func Powers[K arith.Value](j *engine.Job, dst engine.View, first, ratio K) {
	tiles := engine.Groups(dst.Rows(), powersPerGroup)
	p := powersParams[uint32]{First: scalarOf(first), Rows: uint32(dst.Rows()), Tiles: uint32(tiles)}
	squaresOf(p.Squares[:], ratio)
	for lo, hi := range engine.Pieces(dst.Cols(), dst.Cols(), dst) {
		part := dst.Columns(lo, hi)
		p.Dst = part.Layout()
		engine.Launch(j, powersKernel(variantOf(0, Degree(dst), 0)), tiles*(hi-lo), &p, part)
	}
}
