// Package model is the plain arithmetic that tests compare devices with. It
// rests on gnark-crypto's base field, and shares no code with the back ends.
package model

import (
	"math/big"
	"unsafe"

	"github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/field"
)

// Terms returns the base elements of x, the constant term first.
func Terms[K field.Value](x K) []field.Element { return termsAt(&x) }

func termsAt[K field.Value](x *K) []field.Element {
	return unsafe.Slice((*field.Element)(unsafe.Pointer(x)), unsafe.Sizeof(*x)/goldilocks.Bytes)
}

// FromTerms returns the element with these terms, and zeros for any others.
func FromTerms[K field.Value](terms ...field.Element) (x K) {
	copy(termsAt(&x), terms)
	return x
}

// Lift returns x, which is a K or of the base field, as a K.
func Lift[K, T field.Value](x T) K { return FromTerms[K](termsAt(&x)...) }

// One returns 1.
func One[K field.Value]() K { return FromTerms[K](goldilocks.One()) }

// Add returns x + y.
func Add[K field.Value](x, y K) K {
	xs, ys := termsAt(&x), termsAt(&y)
	for i := range xs {
		xs[i].Add(&xs[i], &ys[i])
	}
	return x
}

// Sub returns x - y.
func Sub[K field.Value](x, y K) K {
	ys := termsAt(&y)
	for i := range ys {
		ys[i].Neg(&ys[i])
	}
	return Add(x, y)
}

// reductions holds the terms of x^degree.
var reductions = [][]field.Element{2: {field.NewElement(7)}, 3: {field.NewElement(1), field.NewElement(1)}}

// Mul returns x * y, by long multiplication and then x^2 = 7 or x^3 = x + 1.
func Mul[K field.Value](x, y K) K {
	xs, ys := termsAt(&x), termsAt(&y)
	var z [5]field.Element
	addProduct := func(k int, a, b field.Element) { z[k].Add(&z[k], a.Mul(&a, &b)) }
	for i := range xs {
		for j := range ys {
			addProduct(i+j, xs[i], ys[j])
		}
	}
	degree := len(xs)
	for k := 2*degree - 2; k >= degree; k-- {
		for i, c := range reductions[degree] {
			addProduct(k-degree+i, z[k], c)
		}
	}
	return FromTerms[K](z[:degree]...)
}

// Pow returns x^n, for n >= 0.
func Pow[K field.Value](x K, n int) K { return power(x, big.NewInt(int64(n))) }

func power[K field.Value](x K, n *big.Int) K {
	z := One[K]()
	for i := n.BitLen() - 1; i >= 0; i-- {
		if z = Mul(z, z); n.Bit(i) == 1 {
			z = Mul(z, x)
		}
	}
	return z
}

// Inverse returns 1/x, or 0 if x is 0, as x^(q-2) in the field of q elements. It is slow.
func Inverse[K field.Value](x K) K {
	q := new(big.Int).Exp(goldilocks.Modulus(), big.NewInt(int64(len(termsAt(&x)))), nil)
	return power(x, q.Sub(q, big.NewInt(2)))
}

// Eval returns the value at x of the polynomial with these coefficients, lowest first.
func Eval[K, T field.Value](coefficients []T, x K) (sum K) {
	for i := len(coefficients) - 1; i >= 0; i-- {
		sum = Add(Mul(sum, x), Lift[K](coefficients[i]))
	}
	return sum
}
