package model

import (
	"math/big"
	"math/bits"
	"slices"
	"sync"

	"github.com/consensys/gnark-crypto/field/goldilocks/fft"
	"github.com/consensys/gnark-crypto/utils"

	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/ntt"
)

// Reversed returns a copy of x, of a power of two of elements, in bit-reversed order.
func Reversed[T any](x []T) []T {
	x = slices.Clone(x)
	if len(x) > 1 {
		utils.BitReverse(x)
	}
	return x
}

var domains sync.Map // of gnark-crypto, by size

// Values returns the values of a polynomial on n points, by gnark-crypto's FFT.
// That knows one root, g. Another root of the same order is g^k for an odd k,
// and its point i is gnark-crypto's point i*k.
func Values[K field.Value](coefficients []K, n int, on ntt.Domain) []K {
	cached, _ := domains.LoadOrStore(n, sync.OnceValue(func() *fft.Domain { return fft.NewDomain(uint64(n)) }))
	domain := cached.(func() *fft.Domain)()
	k, logN := logOfRoot(on.Root, domain), bits.TrailingZeros(uint(n))

	values := make([]K, n)
	in, out := engine.Cast[field.Element](coefficients), engine.Cast[field.Element](values)
	degree := len(out) / n
	for term := range degree {
		column, power := make([]field.Element, n), field.NewElement(1)
		for i := range coefficients {
			column[i].Mul(&in[i*degree+term], &power)
			if !on.Shift.IsZero() {
				power.Mul(&power, &on.Shift)
			}
		}
		domain.FFT(column, fft.DIF)
		for i := range n {
			out[i*degree+term] = column[reverse(uint64(i)*k%uint64(n), logN)]
		}
	}
	if on.BitReversed {
		return Reversed(values)
	}
	return values
}

// ColumnValues is Values of each polynomial.
func ColumnValues[K field.Value](polynomials [][]K, n int, on ntt.Domain) [][]K {
	values := make([][]K, len(polynomials))
	for col, f := range polynomials {
		values[col] = Values(f, n, on)
	}
	return values
}

func reverse(i uint64, n int) uint64 { return bits.Reverse64(i) >> (64 - n) }

// logOfRoot finds k bit by bit: it is right modulo 2^b if the roots of order 2^b agree.
func logOfRoot(root field.Element, domain *fft.Domain) (k uint64) {
	if root.IsZero() {
		return 1
	}
	power := func(x field.Element, n uint64) field.Element { return *x.Exp(x, new(big.Int).SetUint64(n)) }
	for order := uint64(2); order <= domain.Cardinality; order *= 2 {
		if power(domain.Generator, k*(domain.Cardinality/order)) != power(root, 1<<32/order) {
			k += order / 2
		}
	}
	return k
}
