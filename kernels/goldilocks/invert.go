package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels"
)

// invertKernel inverts Values as 1/x = adjugate(x) / norm(x). The norms are of
// the base field, where Montgomery's trick is cheapest.
type invertKernel variant

type invertParams[W ir.Param] struct {
	Grid     kernels.Grid[W]
	Dst, Src engine.Layout[W]
}

// inversesPerThread is as many as fit the registers.
func inversesPerThread(degree int) int { return 16 >> (degree - 1) }

func (k invertKernel) Build(b *ir.Builder) {
	p := ir.Params[invertParams[ir.Word]](b)
	dst, src := b.Data("dst", 2), b.Data("src", 2)
	f, count := NewField(b, variant(k).degree()), inversesPerThread(variant(k).degree())
	adjugates := map[ir.Word]Value{}
	kernels.BatchInvert(b, invertible{NewField(b, 1)}, kernels.Batch[Value]{
		Count: count, Unrolled: true,
		Load: func(i ir.Word) Value {
			x := Load(src, kernels.CellAt(b, p.Grid, count, i).In(p.Src), f.Degree)
			if f.Degree > 1 {
				adjugates[i], x = f.adjugate(x)
			}
			return x
		},
		Store: func(i ir.Word, inverse Value) {
			if f.Degree > 1 {
				inverse = f.Mul(adjugates[i], inverse)
			}
			c := kernels.CellAt(b, p.Grid, count, i)
			b.If(c.Inside, func() { Store(dst, c.In(p.Dst), inverse) })
		},
	})
}

// adjugate returns the y for which x * y is the norm of x, and that norm, which is zero only if x is.
func (f Field) adjugate(x Value) (y, norm Value) {
	add, sub, mul := f.Base.Add, f.Base.Sub, f.Base.Mul
	if len(x) == 2 {
		return Value{x[0], f.Base.Neg(x[1])}, Value{sub(mul(x[0], x[0]), f.Base.timesSeven(mul(x[1], x[1])))}
	}
	// Multiplying by a + bx + cx^2 is the matrix with rows (a, c, b), (b, a+c, b+c)
	// and (c, b, a+c). y is the cofactors of the first row, and the norm is the determinant.
	a, b, c := x[0], x[1], x[2]
	ac, bb := add(a, c), mul(b, b)
	y = Value{sub(mul(ac, ac), add(bb, mul(b, c))), sub(mul(c, c), mul(a, b)), sub(bb, mul(c, ac))}
	return y, Value{add(add(mul(a, y[0]), mul(c, y[1])), mul(b, y[2]))}
}

// invertible is the base field as a kernels.Field.
type invertible struct{ Field }

// Inverse returns x^(p-2), in 73 multiplications. With ones(k) = x^(2^k - 1) and
// u = ones(31)^2, that is u^(2^32) * u * x.
func (f invertible) Inverse(x Value) Value {
	square := func(x Value) Value { return f.Mul(x, x) }
	squared := func(x Value, times ir.Word) Value {
		return f.iterate(ir.Const(0), times, x, func(_ ir.Word, x Value) Value { return square(x) })
	}
	// ones(2k + 1) = (ones(k)^(2^k) * ones(k))^2 * x, for k = 1, 3, 7 and 15.
	u := square(f.iterate(ir.Const(1), ir.Const(5), x, func(i ir.Word, ones Value) Value {
		k := ir.Const(1).ShlBy(i).Sub(ir.Const(1))
		return f.Mul(square(f.Mul(squared(ones, k), ones)), x)
	}))
	return f.Mul(squared(u, ir.Const(32)), f.Mul(u, x))
}

// BatchInvert sets dst to 1/src, or to 0 where src is 0.
func BatchInvert(j *engine.Job, dst, src engine.View) {
	for lo, hi := range engine.Pieces(dst.Cols(), dst.Cols(), dst, src) {
		to, from := dst.Columns(lo, hi), src.Columns(lo, hi)
		grid, groups := kernels.NewGrid(to.Rows(), to.Cols(), inversesPerThread(Degree(dst))*ir.MaxThreads)
		engine.Launch(j, invertKernel(variantOf(0, Degree(dst), 0)), groups, &invertParams[uint32]{grid, to.Layout(), from.Layout()}, to, from)
	}
}
