// Package cubic is the extension of degree 3 of the Goldilocks field, with
// x^3 = x + 1, which Plonky3, Winterfell and Polygon use and gnark-crypto lacks.
// Its methods follow gnark-crypto's: each sets its receiver and returns it, and
// arguments may alias.
package cubic

import (
	"math/big"

	"github.com/consensys/gnark-crypto/field/goldilocks"
)

// E3 is A0 + A1 x + A2 x^2. The zero value is 0.
type E3 struct{ A0, A1, A2 goldilocks.Element }

// Set sets z = x.
func (z *E3) Set(x *E3) *E3 {
	*z = *x
	return z
}

// SetZero sets z = 0.
func (z *E3) SetZero() *E3 { return z.Set(&E3{}) }

// SetOne sets z = 1.
func (z *E3) SetOne() *E3 { return z.Set(&E3{A0: goldilocks.One()}) }

// MustSetRandom sets z to a uniform value from crypto/rand, and panics if that fails.
func (z *E3) MustSetRandom() *E3 {
	z.A0.MustSetRandom()
	z.A1.MustSetRandom()
	z.A2.MustSetRandom()
	return z
}

// Equal reports whether z = x.
func (z *E3) Equal(x *E3) bool { return *z == *x }

// IsZero reports whether z = 0.
func (z *E3) IsZero() bool { return *z == E3{} }

// IsOne reports whether z = 1.
func (z *E3) IsOne() bool { return *z == E3{A0: goldilocks.One()} }

// String returns "A0+A1*x+A2*x^2", in decimal.
func (z *E3) String() string {
	return z.A0.String() + "+" + z.A1.String() + "*x+" + z.A2.String() + "*x^2"
}

// Add sets z = x + y.
func (z *E3) Add(x, y *E3) *E3 {
	z.A0.Add(&x.A0, &y.A0)
	z.A1.Add(&x.A1, &y.A1)
	z.A2.Add(&x.A2, &y.A2)
	return z
}

// Sub sets z = x - y.
func (z *E3) Sub(x, y *E3) *E3 {
	z.A0.Sub(&x.A0, &y.A0)
	z.A1.Sub(&x.A1, &y.A1)
	z.A2.Sub(&x.A2, &y.A2)
	return z
}

// Double sets z = 2x.
func (z *E3) Double(x *E3) *E3 { return z.Add(x, x) }

// Neg sets z = -x.
func (z *E3) Neg(x *E3) *E3 { return z.Sub(&E3{}, x) }

// MulByElement sets z = x * y, for y in the base field.
func (z *E3) MulByElement(x *E3, y *goldilocks.Element) *E3 {
	k := *y
	z.A0.Mul(&x.A0, &k)
	z.A1.Mul(&x.A1, &k)
	z.A2.Mul(&x.A2, &k)
	return z
}

// Mul sets z = x * y.
func (z *E3) Mul(x, y *E3) *E3 {
	// Karatsuba's method gives the product's five terms from six multiplications.
	d0, d1, d2 := mul(x.A0, y.A0), mul(x.A1, y.A1), mul(x.A2, y.A2)
	t1 := sub(mul(add(x.A0, x.A1), add(y.A0, y.A1)), add(d0, d1))
	t2 := add(sub(mul(add(x.A0, x.A2), add(y.A0, y.A2)), add(d0, d2)), d1)
	t3 := sub(mul(add(x.A1, x.A2), add(y.A1, y.A2)), add(d1, d2))
	// x^3 = x + 1 and x^4 = x^2 + x.
	*z = E3{add(d0, t3), add(add(t1, t3), d2), add(t2, d2)}
	return z
}

// Square sets z = x^2.
func (z *E3) Square(x *E3) *E3 { return z.Mul(x, x) }

// Inverse sets z = 1/x, or 0 if x is 0.
func (z *E3) Inverse(x *E3) *E3 {
	// Multiplying by a + bx + cx^2 is the matrix with rows (a, c, b),
	// (b, a+c, b+c) and (c, b, a+c). The inverse is the cofactors of the first
	// row, over the determinant.
	a, b, c := x.A0, x.A1, x.A2
	ac, bc := add(a, c), add(b, c)
	cofactors := E3{sub(mul(ac, ac), mul(b, bc)), sub(mul(c, bc), mul(b, ac)), sub(mul(b, b), mul(c, ac))}
	determinant := add(add(mul(a, cofactors.A0), mul(c, cofactors.A1)), mul(b, cofactors.A2))
	return z.MulByElement(&cofactors, determinant.Inverse(&determinant))
}

// Div sets z = x / y, or 0 if y is 0.
func (z *E3) Div(x, y *E3) *E3 { return z.Mul(x, new(E3).Inverse(y)) }

// Exp sets z = x^k. k may be negative.
func (z *E3) Exp(x E3, k *big.Int) *E3 {
	if k.Sign() < 0 {
		x.Inverse(&x)
	}
	exponent := new(big.Int).Abs(k)
	z.SetOne()
	for i := exponent.BitLen() - 1; i >= 0; i-- {
		if z.Square(z); exponent.Bit(i) == 1 {
			z.Mul(z, &x)
		}
	}
	return z
}

func add(x, y goldilocks.Element) goldilocks.Element { return *x.Add(&x, &y) }
func sub(x, y goldilocks.Element) goldilocks.Element { return *x.Sub(&x, &y) }
func mul(x, y goldilocks.Element) goldilocks.Element { return *x.Mul(&x, &y) }
