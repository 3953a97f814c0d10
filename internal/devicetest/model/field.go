// Package model is the plain arithmetic that tests compare devices with. It
// rests on gnark-crypto's base field, and shares no code with the back ends.
package model

import (
	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/internal/engine"
)

// Terms returns the base elements of x, the constant term first.
func Terms[K field.Value](x K) []field.Element { return engine.Cast[field.Element]([]K{x}) }

// FromTerms returns the element with these terms, and zeros for any others.
func FromTerms[K field.Value](terms ...field.Element) K {
	x := make([]K, 1)
	copy(engine.Cast[field.Element](x), terms)
	return x[0]
}

// Lift returns x, which is a K or of the base field, as a K.
func Lift[K, T field.Value](x T) K { return FromTerms[K](Terms(x)...) }

// Add returns x + y.
func Add[K field.Value](x, y K) K { return termwise(x, y, (*field.Element).Add) }

// Sub returns x - y.
func Sub[K field.Value](x, y K) K { return termwise(x, y, (*field.Element).Sub) }

func termwise[K field.Value](x, y K, op func(z, x, y *field.Element) *field.Element) K {
	xs, ys := Terms(x), Terms(y)
	for i := range xs {
		op(&xs[i], &xs[i], &ys[i])
	}
	return FromTerms[K](xs...)
}

// Mul returns x * y, by long multiplication and then x^2 = 7 or x^3 = x + 1.
func Mul[K field.Value](x, y K) K {
	xs, ys := Terms(x), Terms(y)
	var z [5]field.Element
	addProduct := func(k int, a, b field.Element) { z[k].Add(&z[k], a.Mul(&a, &b)) }
	for i := range xs {
		for j := range ys {
			addProduct(i+j, xs[i], ys[j])
		}
	}
	degree := len(xs)
	power := [][]uint64{2: {7}, 3: {1, 1}}[degree] // x^degree
	for k := 2*degree - 2; k >= degree; k-- {
		for i, c := range power {
			addProduct(k-degree+i, z[k], field.NewElement(c))
		}
	}
	return FromTerms[K](z[:degree]...)
}

// Eval returns the value at x of the polynomial with these coefficients, lowest first.
func Eval[K, T field.Value](coefficients []T, x K) (sum K) {
	for i := len(coefficients) - 1; i >= 0; i-- {
		sum = Add(Mul(sum, x), Lift[K](coefficients[i]))
	}
	return sum
}
