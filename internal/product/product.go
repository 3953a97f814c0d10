// Package product reduces a product of polynomials of any lengths to cyclic
// products that a column can hold. It is the same on every back end.
package product

import (
	"math/bits"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// Backend is the plans that Mul is made of.
type Backend struct {
	CyclicMul func(j *engine.Job, dst, a, b engine.View, n int)
	Pointwise func(j *engine.Job, op spec.Operator, dst, a, b engine.View)
	Copy      func(j *engine.Job, dst, src engine.View)
}

// Mul sets dst to a * b, cut short or padded with zeros to dst's rows. b may have
// one column, and dst may be a or b.
func Mul(j *engine.Job, with Backend, dst, a, b engine.View) {
	a, b = a.Slice(0, min(a.Rows(), dst.Rows())), b.Slice(0, min(b.Rows(), dst.Rows()))
	if a.Empty() || b.Empty() {
		with.Copy(j, dst, engine.View{})
		return
	}
	length := a.Rows() + b.Rows() - 1
	head := dst.Slice(0, min(dst.Rows(), length))
	longest := 1 << (bits.Len64(uint64(min(j.MaxColumnBytes()/int64(dst.ElementBytes()), 1<<30))) - 1)
	if length <= longest {
		j.Scope(func() { with.CyclicMul(j, head, a, b, 1<<spec.Log(length)) })
	} else {
		j.Scope(func() { mulInParts(j, with, head, a, b, longest) })
	}
	with.Copy(j, dst.Slice(head.Rows(), dst.Rows()), engine.View{})
}

// mulInParts adds up the products of parts of n/2 coefficients, when dst fits a
// column but the next power of two does not.
func mulInParts(j *engine.Job, with Backend, dst, a, b engine.View, n int) {
	sum, term := j.Scratch(dst.Rows(), 1, dst.ElementBytes()), j.Scratch(n, 1, dst.ElementBytes())
	part := func(v engine.View, col, from int) engine.View {
		return v.Operand(col, col+1).Slice(from, min(from+n/2, v.Rows()))
	}
	for col := range dst.Cols() {
		with.Copy(j, sum, engine.View{})
		for i := 0; i < a.Rows(); i += n / 2 {
			for k := 0; k < b.Rows() && i+k < dst.Rows(); k += n / 2 {
				into := sum.Slice(i+k, min(i+k+n, dst.Rows()))
				j.Scope(func() { with.CyclicMul(j, term, part(a, col, i), part(b, col, k), n) })
				with.Pointwise(j, spec.Add, into, into, term.Slice(0, into.Rows()))
			}
		}
		with.Copy(j, dst.Columns(col, col+1), sum)
	}
}

// Cyclic is the frame of a CyclicMul. A few columns at a time, it has evaluate
// fill scratch of n rows from a and from b, and interpolate set dst from the
// product of those values. interpolate may overwrite x.
func Cyclic(j *engine.Job, dst, a, b engine.View, n int, evaluate func(values, coefficients engine.View), interpolate func(dst, x, y engine.View)) {
	x := j.Workspace(n, dst.Cols(), dst.ElementBytes())
	y := x
	if !a.Same(b) {
		y = j.Scratch(n, min(b.Cols(), x.Cols()), dst.ElementBytes())
	}
	for lo, hi := range engine.Pieces(dst.Cols(), x.Cols()) {
		evaluate(x.Columns(0, hi-lo), a.Columns(lo, hi))
		if !a.Same(b) && (lo == 0 || b.Cols() > 1) {
			evaluate(y.Operand(0, hi-lo), b.Operand(lo, hi))
		}
		interpolate(dst.Columns(lo, hi), x.Columns(0, hi-lo), y.Operand(0, hi-lo))
	}
}
