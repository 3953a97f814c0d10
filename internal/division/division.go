// Package division reduces long division of polynomials to products, by Newton's
// iteration. It is the same on every back end.
package division

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// Backend is the plans that DivMod is made of.
type Backend struct {
	PolyMul                    func(j *engine.Job, dst, a, b engine.View)
	Pointwise                  func(j *engine.Job, op spec.Operator, dst, a, b engine.View)
	Copy, Reverse, BatchInvert func(j *engine.Job, dst, src engine.View)
}

// DivMod divides a by b, whose column c has lengths[c] > 0 coefficients without
// its leading zeros. b may have one column. The results are padded with zeros,
// and each may be a or b.
func DivMod(j *engine.Job, with Backend, quotient, remainder, a, b engine.View, lengths []int) {
	for lo, hi := 0, 0; lo < a.Cols(); lo = hi {
		// Columns whose divisors are of one degree go together.
		length := lengths[lo]
		for hi < a.Cols() && lengths[hi%len(lengths)] == length {
			hi++
		}
		j.Scope(func() {
			divide(j, with, quotient.Columns(lo, hi), remainder.Columns(lo, hi), a.Columns(lo, hi), b.Operand(lo, hi).Slice(0, length))
		})
	}
}

// divide needs b's last row to be free of zeros. With the coefficients of all
// reversed, a = q b + r becomes a = q b modulo x^k, where q has k coefficients.
func divide(j *engine.Job, with Backend, quotient, remainder, a, b engine.View) {
	degree := b.Rows() - 1
	k := a.Rows() - degree
	if k <= 0 {
		with.Copy(j, remainder, a)
		with.Copy(j, quotient, engine.View{})
		return
	}
	reversedTop := func(v engine.View) engine.View {
		top := v.Slice(max(0, v.Rows()-k), v.Rows())
		reversed := scratchLike(j, top, top.Rows())
		with.Reverse(j, reversed, top)
		return reversed
	}
	q := scratchLike(j, a, k)
	j.Scope(func() {
		inverse, reversed := invertSeries(j, with, reversedTop(b), k), reversedTop(a)
		with.PolyMul(j, reversed, reversed, inverse)
		with.Reverse(j, q, reversed)
	})
	var r engine.View
	if degree > 0 {
		r = scratchLike(j, a, degree)
		with.PolyMul(j, r, q, b)
		with.Pointwise(j, spec.Sub, r, a.Slice(0, degree), r)
	}
	with.Copy(j, remainder, r)
	with.Copy(j, quotient, q)
}

// invertSeries returns 1/f modulo x^k. If f g = 1 + x^n e, then g - x^n e g is right to twice as many terms.
func invertSeries(j *engine.Job, with Backend, f engine.View, k int) engine.View {
	if f.Rows() == 1 {
		k = 1 // the inverse of a constant is a constant
	}
	g, product := scratchLike(j, f, k), scratchLike(j, f, k)
	with.Copy(j, g, engine.View{})
	with.BatchInvert(j, g.Slice(0, 1), f.Slice(0, 1))
	for n := 1; n < k; n *= 2 {
		next := min(2*n, k)
		known, added, e := g.Slice(0, n), g.Slice(n, next), product.Slice(n, next)
		j.Scope(func() { with.PolyMul(j, product.Slice(0, next), f, known) })
		j.Scope(func() { with.PolyMul(j, e, e, known) })
		with.Pointwise(j, spec.Sub, added, added, e)
	}
	return g
}

func scratchLike(j *engine.Job, v engine.View, rows int) engine.View {
	return j.Scratch(rows, v.Cols(), v.ElementBytes())
}
