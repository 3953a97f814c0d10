package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels"
)

// weightedKernel gives each thread a row, whose weighted sum it makes.
type weightedKernel variant

type weightedParams[W ir.Param] struct {
	Dst, Src   engine.Layout[W]
	Rows, Cols W
	Continues  W // dst holds the sum of earlier columns
}

// weightedCols bounds the columns of one launch, and so its time.
const weightedCols = 1024

func (k weightedKernel) Build(b *ir.Builder) {
	b.SetGroupsPerDispatch(4096)
	p := ir.Params[weightedParams[ir.Word]](b)
	dst, src, weights := b.Data("dst", 2), b.Data("src", 2), b.Table("weights", 2)
	f, g := NewField(b, variant(k).degree()), NewField(b, variant(k).operandDegree())
	row, unroll := b.Global(), cellsPerThread(g.Degree)
	b.If(row.Lt(p.Rows), func() {
		at := p.Dst.Offset.Add(row)
		earlier := f.when(p.Continues.NonZero(), f.Zero(), func() Value { return Load(dst, at, f.Degree) })
		rounds, _ := p.Cols.Add(ir.Const(unroll - 1)).DivMod(ir.Const(unroll))
		Store(dst, at, f.iterate(ir.Const(0), rounds, earlier, func(round ir.Word, sum Value) Value {
			xs, ws := make([]Value, unroll), make([]Value, unroll)
			for i := range xs {
				wanted := round.Mul(ir.Const(unroll)).Add(ir.Const(i))
				col := wanted.Min(p.Cols.Sub(ir.Const(1)))
				xs[i] = g.Select(wanted.Lt(p.Cols), Load(src, engine.Index(p.Src, row, col), g.Degree), g.Zero())
				ws[i] = Load(weights, col, f.Degree)
			}
			return f.addProducts(sum, ws, xs)
		}))
	})
}

// WeightedSum sets the one column of dst to the sum of weights[c] times column c of src.
func WeightedSum[K arith.Value](j *engine.Job, dst, src engine.View, weights []K) {
	if src.Empty() {
		kernels.Zero(j, dst)
		return
	}
	kernel := weightedKernel(variantOf(0, Degree(dst), Degree(src)))
	for lo, hi := range engine.Pieces(src.Cols(), min(weightedCols, scratchRows(j, dst)), src) {
		part := src.Columns(lo, hi)
		j.Scope(func() {
			engine.Launch(j, kernel, engine.Groups(dst.Rows(), ir.MaxThreads), &weightedParams[uint32]{
				dst.Layout(), part.Layout(), uint32(dst.Rows()), uint32(hi - lo), Flag(lo > 0),
			}, dst, part, engine.Constants(j, weights[lo:hi]))
		})
	}
}
