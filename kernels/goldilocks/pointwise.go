package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels"
)

// pointwiseKernel applies an operator, which is a parameter, to Values of two degrees.
type pointwiseKernel variant

type pointwiseParams[W ir.Param] struct {
	Grid        kernels.Grid[W]
	Dst, A, B   engine.Layout[W]
	Operator    W
	Shift, Mask W // row i takes row (i >> Shift) & Mask of B
	IsConstant  W // or else Constant
	Constant    scalar[W]
}

// replace is the operator that returns its second operand.
const replace = spec.Mul + 1

// cellsPerThread keeps about 32 bytes of each operand in flight for each thread.
func cellsPerThread(degree int) int { return 4 >> (degree - 1) }

func (k pointwiseKernel) Build(b *ir.Builder) {
	p := ir.Params[pointwiseParams[ir.Word]](b)
	dst, first, second := b.Data("dst", 2), b.Data("a", 2), b.Data("b", 2)
	f, g := NewField(b, variant(k).degree()), NewField(b, variant(k).operandDegree())
	operand := func(c kernels.Cell) Value {
		c.Row = c.Row.ShrBy(p.Shift).And(p.Mask)
		return g.Select(p.IsConstant.NonZero(), g.param(p.Constant), Load(second, c.In(p.B), g.Degree))
	}
	for operator, apply := range []func(x, y Value) Value{
		spec.Add: f.Add, spec.Sub: f.Sub, spec.Mul: f.Mul,
		replace: func(_, _ Value) Value { return f.param(p.Constant) },
	} {
		b.If(p.Operator.Eq(ir.Const(operator)), func() {
			kernels.EachCell(b, p.Grid, cellsPerThread(f.Degree), func(c kernels.Cell) Value {
				return apply(Load(first, c.In(p.A), f.Degree), operand(c))
			}, func(c kernels.Cell, z Value) { Store(dst, c.In(p.Dst), z) })
		})
	}
}

// Pointwise sets dst to a op b. b may be of the base field, and of one column.
func Pointwise(j *engine.Job, op spec.Operator, dst, a, b engine.View) {
	pointwise(j, Degree(b), dst, a, b, &pointwiseParams[uint32]{Operator: uint32(op), Mask: ^uint32(0)})
}

// Scale sets dst to src * k. If all are of the base field, src may hold any words.
func Scale[T arith.Value](j *engine.Job, dst, src engine.View, k T) {
	withConstant(j, spec.Mul, dst, src, k)
}

// Fill sets every element of dst to k.
func Fill[K arith.Value](j *engine.Job, dst engine.View, k K) { withConstant(j, replace, dst, dst, k) }

func withConstant[T arith.Value](j *engine.Job, op spec.Operator, dst, a engine.View, k T) {
	pointwise(j, arith.Degree[T](), dst, a, a, &pointwiseParams[uint32]{Operator: uint32(op), IsConstant: 1, Constant: scalarOf(k)})
}

// pointwise completes p with the shapes, and launches.
func pointwise(j *engine.Job, operandDegree int, dst, a, b engine.View, p *pointwiseParams[uint32]) {
	if dst.Empty() {
		return
	}
	kernel := pointwiseKernel(variantOf(0, Degree(a), operandDegree))
	for lo, hi := range engine.Pieces(dst.Cols(), dst.Cols(), dst, a, b) {
		z, x, y := dst.Columns(lo, hi), a.Columns(lo, hi), b.Operand(lo, hi)
		grid, groups := kernels.NewGrid(z.Rows(), z.Cols(), cellsPerThread(Degree(a))*ir.MaxThreads)
		p.Grid, p.Dst, p.A, p.B = grid, z.Layout(), x.Layout(), y.Layout()
		engine.Launch(j, kernel, groups, p, z, x, y)
	}
}
