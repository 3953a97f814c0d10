package spec

import (
	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/arith"
)

// Line is the function Slope * x - Offset, whose inverses at the points of a domain are wanted.
type Line[K arith.Value] struct {
	Slope, Offset K
	// MarksRoot replaces the function by one that is 1 where it was zero, and 0 elsewhere.
	MarksRoot bool
}

// Reciprocals returns the domain whose rows stand for Shift over the points of d.
func (d Domain) Reciprocals() Domain {
	return Domain{arith.Inverse(d.Root), fr.One(), d.BitReversed}
}

// Factors lists 2^logN points of a domain without a shift, in two short parts. In
// either order, row i stands for low[i % len(low)] * high[i / len(low)].
func (d Domain) Factors(logN int) (low, high []fr.Element) {
	products := func(fromBit, toBit int) []fr.Element {
		list := []fr.Element{fr.One()}
		for bit := fromBit; bit < toBit; bit++ {
			factor := d.Point(logN, 1<<bit)
			for _, x := range list {
				list = append(list, arith.Mul(x, factor))
			}
		}
		return list
	}
	return products(0, logN/2), products(logN/2, logN)
}

// Barycentric returns the line whose inverses on d.Reciprocals() are the weights
// that take n values on d to the value at z. With u = z/Shift, that of point
// Shift * w^i is (u^n - 1)/n over u w^-i - 1, unless z is itself one of the points.
func Barycentric[K arith.Value](d Domain, n int, z K) Line[K] {
	u, one := arith.Mul(z, arith.Inverse(d.Shift)), arith.One[K]()
	vanishing := arith.Sub(arith.Pow(u, n), one)
	if vanishing == *new(K) {
		return Line[K]{u, one, true}
	}
	scale := arith.Mul(arith.Inverse(vanishing), fr.NewElement(uint64(n)))
	return Line[K]{Slope: arith.Mul(u, scale), Offset: scale}
}

// Vanishing is x^n - 1 on a domain, where it has few values. Row i of the domain
// has that of Line at row (i >> Repeat) mod 2^LogPeriod of Powers.
type Vanishing struct {
	Line              Line[fr.Element]
	Powers            Domain
	LogPeriod, Repeat int
}

// Vanishing describes x^n - 1 on 2^logN points of d, for n > 0.
func (d Domain) Vanishing(logN, n int) Vanishing {
	v := Vanishing{Line: Line[fr.Element]{Slope: arith.Pow(d.Shift, n), Offset: fr.One()}, LogPeriod: logN}
	for ; n%2 == 0 && v.LogPeriod > 0; n /= 2 {
		v.LogPeriod--
	}
	v.Powers = Domain{arith.Pow(d.Root, n), fr.One(), d.BitReversed}
	if d.BitReversed {
		v.Repeat = logN - v.LogPeriod
	}
	return v
}

// HasRoot reports whether x^n = 1 at some point of the domain.
func (v Vanishing) HasRoot() bool { return Squared(v.Line.Slope, v.LogPeriod) == fr.One() }
