package curve25519

import (
	"bytes"
	"sync"

	"filippo.io/edwards25519"
	hostfield "filippo.io/edwards25519/field"

	"github.com/starkgpu/starkgpu/internal/monero"
)

// This file is what the host prepares for the ladder and the combs. It takes constant time.

// timesEight returns the integer 8a, for a below 2^253.
func timesEight(a *monero.Key) (product monero.Key) {
	var carry byte
	for i, b := range a {
		product[i], carry = b<<3|carry, b>>5
	}
	return product
}

var (
	half    = sync.OnceValue(func() *edwards25519.Scalar { return edwards25519.NewScalar().Invert(monero.Reduce([]byte{2})) })
	allOnes = sync.OnceValue(func() *edwards25519.Scalar { return monero.Reduce(bytes.Repeat([]byte{0xff}, 32)) })
)

// combDigitsOf returns the digits of a, in the order in which [combKernel] takes them.
// The signs are the bits of e = (a + 2^256 − 1)/2 mod ℓ, since Σ (2eᵢ − 1)·2^i = 2e − (2^256 − 1).
func combDigitsOf(a *monero.Key) (digits monero.Key) {
	e := monero.Reduce(a[:])
	signs := e.Add(e, allOnes()).Multiply(e, half()).Bytes()
	defer clear(signs)
	for i := range 256 {
		round, tooth := i/keyTeeth, i%keyTeeth
		position := toothSpacing*tooth + toothSpacing - 1 - round
		digits[i/8] |= signs[position/8] >> (position % 8) & 1 << (i % 8)
	}
	return digits
}

// baseTable returns the table of [baseKernel]: y + x, y − x and 2d·xy of each entry.
var baseTable = sync.OnceValue(func() (table []monero.Key) {
	appendEntry := func(p *edwards25519.Point) {
		x, y, z, t := p.ExtendedCoordinates()
		z.Invert(z)
		var sum, difference, d hostfield.Element
		d.One().Mult32(&d, 121666).Invert(&d).Mult32(&d, 2*121665).Negate(&d)
		for _, e := range []*hostfield.Element{sum.Add(y, x), difference.Subtract(y, x), t.Multiply(t, &d)} {
			table = append(table, monero.Key(e.Multiply(e, z).Bytes()))
		}
	}
	q := new(edwards25519.Point).ScalarBaseMult(half())
	missing := new(edwards25519.Point).ScalarMult(allOnes(), q)
	for range combDigits {
		// The teeth are Q, 2Q, 4Q and 8Q, so entry k is (2k + 1)·Q.
		entry, step := new(edwards25519.Point).Set(q), new(edwards25519.Point).Double(q)
		for range blockEntries {
			appendEntry(entry)
			entry.Add(entry, step)
		}
		q.Subtract(entry, q)
	}
	for range blockEntries {
		appendEntry(missing)
	}
	return table
})
