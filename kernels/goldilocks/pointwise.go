package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels"
)

// pointwiseKernel applies an operator, which is a parameter, to Values of two degrees.
type pointwiseKernel struct{ degrees uint8 } // 4 * that of a + that of b; one byte needs no allocation

type pointwiseParams[W ir.Param] struct {
	Grid      kernels.Grid[W]
	Dst, A, B engine.Layout[W]
	Operator  W
}

// cellsPerThread keeps about 32 bytes of each operand in flight for each thread.
func cellsPerThread(degree int) int { return 4 >> (degree - 1) }

func (k pointwiseKernel) Build(b *ir.Builder) {
	p := ir.Params[pointwiseParams[ir.Word]](b)
	dst, first, second := b.Data("dst", 2), b.Data("a", 2), b.Data("b", 2)
	f, degreeB := NewField(b, int(k.degrees/4)), int(k.degrees%4)
	for operator, apply := range []func(x, y Value) Value{spec.Add: f.Add, spec.Sub: f.Sub, spec.Mul: f.Mul} {
		b.If(p.Operator.Eq(ir.Const(operator)), func() {
			kernels.EachCell(b, p.Grid, cellsPerThread(f.Degree), func(c kernels.Cell) Value {
				return apply(Load(first, c.In(p.A), f.Degree), Load(second, c.In(p.B), degreeB))
			}, func(c kernels.Cell, z Value) { Store(dst, c.In(p.Dst), z) })
		})
	}
}

// Pointwise sets dst to a op b. b may be of the base field, and of one column.
func Pointwise(j *engine.Job, op spec.Operator, dst, a, b engine.View) {
	kernel := pointwiseKernel{uint8(4*Degree(a) + Degree(b))}
	for lo, hi := range engine.Pieces(dst.Cols(), dst.Cols(), dst, a, b) {
		z, x, y := dst.Columns(lo, hi), a.Columns(lo, hi), b.Operand(lo, hi)
		grid, groups := kernels.NewGrid(z.Rows(), z.Cols(), cellsPerThread(Degree(a))*ir.MaxThreads)
		engine.Launch(j, kernel, groups, &pointwiseParams[uint32]{grid, z.Layout(), x.Layout(), y.Layout(), uint32(op)}, z, x, y)
	}
}
