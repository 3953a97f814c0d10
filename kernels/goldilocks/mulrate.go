package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels"
)

type repeatedMulKernel struct{}

type repeatedMulParams[W ir.Param] struct {
	Grid   kernels.Grid[W]
	V      engine.Layout[W]
	Factor Element[W]
	Rounds W
}

// MulsPerRound is the number of multiplications in one of RepeatedMul's rounds.
const MulsPerRound = 8

func (repeatedMulKernel) Build(b *ir.Builder) {
	p, v := ir.Params[repeatedMulParams[ir.Word]](b), b.Data("v", 2)
	kernels.EachCell(b, p.Grid, 1, func(c kernels.Cell) []ir.Word {
		x := v.Load(c.In(p.V))
		return b.Fold(ir.Const(0), p.Rounds, append(x, p.Factor.Words()...), func(_ ir.Word, state []ir.Word) []ir.Word {
			x, y := ElemOf(state), ElemOf(state[2:])
			for range MulsPerRound {
				x, y = Base{b}.Mul(x, y), x
			}
			return append(x.Words(), y.Words()...)
		})[:2]
	}, func(c kernels.Cell, x []ir.Word) { v.Store(c.In(p.V), x...) })
}

// RepeatedMul does nothing but multiply, to measure how fast a device can. For
// each x of a column, it repeats (x, y) = (x * y, x) from y = factor, and keeps x.
func RepeatedMul(j *engine.Job, v engine.View, factor Element[uint32], rounds int) {
	grid, groups := kernels.NewGrid(v.Rows(), 1, ir.MaxThreads)
	engine.Launch(j, repeatedMulKernel{}, groups, &repeatedMulParams[uint32]{grid, v.Layout(), factor, uint32(rounds)}, v)
}
