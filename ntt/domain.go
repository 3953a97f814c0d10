package ntt

import (
	"math/bits"

	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/internal/fault"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// Domain names the points that a column of n values stands for: Shift * w^i, where
// w = Root^(2^32/n). The zero Domain is gnark-crypto's and Plonky3's subgroup in natural order.
type Domain struct {
	Root  field.Element // of order 2^32; zero means gnark-crypto's
	Shift field.Element // zero means 1
	// BitReversed puts point i in the row whose number is i with its log2(n) bits reversed.
	BitReversed bool

	_ struct{}
}

// Plonky2Root returns the Root of Plonky2 from 1.0, which is also Winterfell's and
// Polygon's. Its domains differ from the default's, in their order, from 8 points up.
func Plonky2Root() field.Element { return field.NewElement(7277203076849721926) }

// Point returns what a row of a column of n values stands for.
func (d Domain) Point(n, row int) (field.Element, error) {
	const op = "ntt.Domain.Point"
	checked, err := d.check(op, "the domain")
	switch {
	case err != nil:
		return field.Element{}, err
	case n < 1 || bits.OnesCount(uint(n)) != 1 || spec.Log(n) > spec.TwoAdicity:
		return field.Element{}, fault.Invalid(op, "n is %d, want a power of two up to 2^32", n)
	case row < 0 || row >= n:
		return field.Element{}, fault.Invalid(op, "row is %d, want one from 0 to %d", row, n-1)
	}
	return checked.Point(spec.Log(n), row), nil
}

func (d Domain) check(op, name string) (spec.Domain, error) {
	return spec.NewDomain(op, name, d.Root, d.Shift, d.BitReversed)
}
