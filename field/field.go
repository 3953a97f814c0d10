// Package field is arithmetic on vectors over the Goldilocks field, of order
// p = 2^64 - 2^32 + 1, and over its extensions of degree 2 and 3.
//
// Where a function has the type parameters K and T, T is K or [Element].
package field

import (
	"github.com/consensys/gnark-crypto/field/goldilocks"
	"github.com/consensys/gnark-crypto/field/goldilocks/extensions"

	"github.com/starkgpu/starkgpu/field/cubic"
)

// Element is gnark-crypto's element of the base field. Its one word holds
// x * 2^64 mod p, so Element{7} is not seven: use [NewElement]. Operations assume
// that the word is below p.
type Element = goldilocks.Element

// E2 is gnark-crypto's A0 + A1 x, with x^2 = 7.
type E2 = extensions.E2

// E3 is A0 + A1 x + A2 x^2, with x^3 = x + 1.
type E3 = cubic.E3

// Value is an element of any of the fields. It may gain members.
type Value interface{ Element | E2 | E3 }

// NewElement returns v modulo p.
func NewElement(v uint64) Element { return goldilocks.NewElement(v) }
