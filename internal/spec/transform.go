package spec

import (
	"math/bits"

	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/fault"
)

// TwoAdicity is the log of the order of a Domain's Root.
const TwoAdicity = 32

// DefaultRoot is gnark-crypto's and Plonky3's, 7^((p-1)/2^32).
func DefaultRoot() fr.Element { return fr.NewElement(1753635133440165772) }

// Domain is an ntt.Domain that has been checked, with its defaults filled in.
type Domain struct {
	Root, Shift fr.Element
	BitReversed bool
}

// Subgroup returns the zero ntt.Domain.
func Subgroup(bitReversed bool) Domain { return Domain{DefaultRoot(), fr.One(), bitReversed} }

// NewDomain checks the fields of the argument called name.
func NewDomain(op, name string, root, shift fr.Element, bitReversed bool) (Domain, error) {
	const p = 1<<64 - 1<<32 + 1
	d := Subgroup(bitReversed)
	if word := max(root[0], shift[0]); word >= p {
		return d, fault.Invalid(op, "%s holds the word %#x, want one below p; make elements with field.NewElement", name, word)
	}
	if !shift.IsZero() {
		d.Shift = shift
	}
	if !root.IsZero() {
		d.Root = root
		if half := d.Generator(1); half.IsOne() || !half.Square(&half).IsOne() {
			return d, fault.Invalid(op, "%s.Root is %d, want an element of order exactly 2^32, or zero for the default", name, root.Uint64())
		}
	}
	return d, nil
}

// Generator returns the domain's root of order 2^logN.
func (d Domain) Generator(logN int) fr.Element { return Squared(d.Root, TwoAdicity-logN) }

// Point returns what a row of a column of 2^logN values stands for.
func (d Domain) Point(logN, row int) fr.Element {
	if d.BitReversed {
		row = Reverse(row, logN)
	}
	x := Pow(d.Generator(logN), uint64(row))
	return *x.Mul(&x, &d.Shift)
}

// Transform is, for a dst of n rows and w = Root^(2^32/n),
//
//	dst[k] = Scale * Ratio^k * sum over i of src[i] * (Shift * w^k)^i.
//
// src has at most n rows. Either side may be stored in bit-reversed order, over
// its own length, which is then a power of two.
type Transform struct {
	Root, Shift, Scale, Ratio fr.Element
	SrcReversed, DstReversed  bool
}

// Forward takes coefficients to values on d.
func (d Domain) Forward(reversedCoefficients bool) Transform {
	return Transform{d.Root, d.Shift, fr.One(), fr.One(), reversedCoefficients, d.BitReversed}
}

// Inverse takes n values on d to coefficients.
func (d Domain) Inverse(n int, reversedCoefficients bool) Transform {
	t := Transform{Shift: fr.One(), Scale: fr.NewElement(uint64(n)), SrcReversed: d.BitReversed, DstReversed: reversedCoefficients}
	t.Root.Inverse(&d.Root)
	t.Ratio.Inverse(&d.Shift)
	t.Scale.Inverse(&t.Scale)
	return t
}

// Extension returns the two transforms that take n values on from to values on
// to. Between them lie the coefficients of f(from.Shift * x), so that only the
// second has a shift, and in the order that spares the second a reordering.
func Extension(n int, from, to Domain) (inverse, forward Transform) {
	to.Shift.Div(&to.Shift, &from.Shift)
	from.Shift = fr.One()
	return from.Inverse(n, !to.BitReversed), to.Forward(!to.BitReversed)
}

// Squared returns x^(2^times).
func Squared(x fr.Element, times int) fr.Element {
	for range times {
		x.Square(&x)
	}
	return x
}

// Pow returns x^n.
func Pow(x fr.Element, n uint64) fr.Element {
	z := fr.One()
	for ; n > 0; n >>= 1 {
		if n&1 == 1 {
			z.Mul(&z, &x)
		}
		x.Square(&x)
	}
	return z
}

// Log returns the least k with 2^k >= n.
func Log(n int) int { return bits.Len(uint(max(n, 1) - 1)) }

// Reverse reverses the low n bits of i, which has no others.
func Reverse(i, n int) int { return int(bits.Reverse64(uint64(i)) >> (64 - n)) }
