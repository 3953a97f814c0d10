package goldilocks

import (
	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels"
)

// invertKernel inverts Values as 1/x = adjugate(x) / norm(x). The norms are of
// the base field, where Montgomery's trick is cheapest.
//
// A true inversion is 73 multiplications in a row, and hiding that wait takes
// tens of thousands of elements on each multiprocessor. Where workgroup memory
// cannot hold them, a large matrix goes in two halves, and the threads' products
// are inverted by the launches in between.
type invertKernel struct {
	degree uint8
	part   invertPart
}

type invertPart uint8

const (
	wholeInversion invertPart = iota
	upToProducts
	fromInverses
)

type invertParams[W ir.Param] struct {
	Grid     kernels.Grid[W] // of threads, each of which takes rows that lie 2^RowBits apart
	Dst, Src engine.Layout[W]
	Rows     W
}

const invertThreads = 128

// invertShape returns the elements of a thread, and where their partial products wait.
func invertShape(target ir.Target, degree int) (count int, keep kernels.Place) {
	if target.WorkgroupBytes >= 32<<10 {
		return 16, kernels.InWorkgroupMemory
	}
	if degree == 3 {
		return 4, kernels.InRegisters
	}
	return 8, kernels.InRegisters
}

func (k invertKernel) Build(b *ir.Builder) {
	b.SetThreads(invertThreads)
	p := ir.Params[invertParams[ir.Word]](b)
	dst, src := b.Data("dst", 2), b.Data("src", 2)
	f, base := NewField(b, int(k.degree)), invertible{NewField(b, 1)}
	count, keep := invertShape(b.Target, f.Degree)

	c := kernels.CellAt(b, p.Grid, 1, ir.Const(0))
	first := c.Row.ShrBy(p.Grid.RowBits).ShlBy(p.Grid.RowBits).Mul(ir.Const(count - 1)).Add(c.Row)
	row := func(i ir.Word) ir.Word { return first.Add(i.ShlBy(p.Grid.RowBits)) }
	end := c.Inside.Select(p.Rows, ir.Const(0))
	adjugates := map[ir.Word]Value{}
	batch := kernels.Batch[Value]{
		Count: count, Keep: keep, InFlight: 8 >> (f.Degree - 1),
		Load: func(i ir.Word) Value {
			x := Load(src, engine.Index(p.Src, row(i).Min(p.Rows.Sub(ir.Const(1))), c.Col), f.Degree)
			if f.Degree > 1 {
				adjugates[i], x = f.adjugate(x)
			}
			// Past the end lies another thread's row, which may change between two loads.
			return f.Select(row(i).Lt(end), x, base.Zero())
		},
		Store: func(i ir.Word, inverse Value) {
			if f.Degree > 1 {
				inverse = f.Mul(adjugates[i], inverse)
			}
			b.If(row(i).Lt(end), func() { Store(dst, engine.Index(p.Dst, row(i), c.Col), inverse) })
		},
	}

	switch k.part {
	case wholeInversion:
		kernels.BatchInvert(b, base, batch)
	case upToProducts:
		batch.Store = func(ir.Word, Value) {} // so the way back is unused, and dropped
		kernels.InvertChain(b, base, batch, func(product Value) Value {
			Store(dst, b.Global(), product)
			return product
		})
	case fromInverses:
		inverse := Load(b.Data("inverses", 2), b.Global(), 1)
		kernels.InvertChain(b, base, batch, func(Value) Value { return inverse })
	}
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
	// ones(2k + 1) = (ones(k)^(2^k) * ones(k))^2 * x
	ones := x
	for k := 1; k < 31; k = 2*k + 1 {
		ones = f.Mul(f.squared(f.Mul(f.squared(ones, k), ones), 1), x)
	}
	u := f.squared(ones, 1)
	return f.Mul(f.squared(u, 32), f.Mul(u, x))
}

// squared returns x^(2^times). The whole workgroup waits for it, so it is a loop only where a product is long code.
func (f invertible) squared(x Value, times int) Value {
	if times > 1 && !f.Base.B.Target.WideMultiply {
		return f.iterate(ir.Const(0), ir.Const(times), x, func(_ ir.Word, x Value) Value { return f.Mul(x, x) })
	}
	for range times {
		x = f.Mul(x, x)
	}
	return x
}

// BatchInvert sets dst to 1/src, or to 0 where src is 0.
func BatchInvert(j *engine.Job, dst, src engine.View) {
	degree := uint8(Degree(dst))
	count, keep := invertShape(j.Target(), Degree(dst))
	step := min(invertThreads, 1<<spec.Log(engine.Groups(dst.Rows(), count)))
	threadRows := step * engine.Groups(dst.Rows(), step*count)
	for lo, hi := range engine.Pieces(dst.Cols(), dst.Cols(), dst, src) {
		to, from := dst.Columns(lo, hi), src.Columns(lo, hi)
		grid, groups := kernels.NewGrid(threadRows, to.Cols(), invertThreads)
		p := invertParams[uint32]{grid, to.Layout(), from.Layout(), uint32(to.Rows())}
		// The halves pay only if there is much to do, and if a thread's product stands for several rows.
		if keep != kernels.InRegisters || to.Rows() < count || to.Rows()*to.Cols() <= scratchRows(j, dst)/2 {
			engine.Launch(j, invertKernel{degree, wholeInversion}, groups, &p, to, from)
			continue
		}
		j.Scope(func() {
			products := j.Scratch(groups*invertThreads, 1, fr.Bytes)
			engine.Launch(j, invertKernel{degree, upToProducts}, groups, &p, products, from)
			BatchInvert(j, products, products)
			engine.Launch(j, invertKernel{degree, fromInverses}, groups, &p, to, from, products)
		})
	}
}
