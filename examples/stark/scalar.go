package main

import (
	"math/big"

	"github.com/starkgpu/starkgpu/field"
)

// scalar is an element of E2 on the host, with the methods of a ring.
type scalar struct{ field.E2 }

func lift(x field.Element) scalar { return scalar{field.E2{A0: x}} }

// lifted returns base elements as scalars.
func lifted(elements []field.Element) (xs []scalar) {
	for _, x := range elements {
		xs = append(xs, lift(x))
	}
	return xs
}

// paired returns the scalars with these terms, two each.
func paired(terms []field.Element) (xs []scalar) {
	for i := 0; i < len(terms); i += 2 {
		xs = append(xs, scalar{field.E2{A0: terms[i], A1: terms[i+1]}})
	}
	return xs
}

func (x scalar) Add(y scalar) scalar { return scalar{*x.E2.Add(&x.E2, &y.E2)} }
func (x scalar) Sub(y scalar) scalar { return scalar{*x.E2.Sub(&x.E2, &y.E2)} }
func (x scalar) Mul(y scalar) scalar { return scalar{*x.E2.Mul(&x.E2, &y.E2)} }
func (x scalar) Pow(n int) scalar    { return scalar{*x.Exp(x.E2, big.NewInt(int64(n)))} }
func (x scalar) inverse() scalar     { return scalar{*x.Inverse(&x.E2)} }
