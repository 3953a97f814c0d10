// Package simd holds the processor's vector code: loops over a field's elements, and hashes of many states at once.
// It has AVX2 and AVX-512, and is empty on other machines and under the build tag purego.
//
// The functions check no bounds. They take whole vectors of elements as those are stored, and a modulus as [Modulus] gives it.
package simd

import (
	"github.com/starkgpu/starkgpu/internal/algebra"
)

//go:generate go run -C generate . -pkg simd -out ../simd_amd64.s -stubs ../simd_amd64.go

// Modulus describes a prime below 2^31. Goldilocks' functions ignore it.
func Modulus(f *algebra.Prime) uint64 { return f.Modulus | f.ModulusInverse<<32 }

// Pointwise sets so many vectors of z. It may be the very same as x or y.
type Pointwise func(modulus, k uint64, z, x, y *uint32, vectors int)

// Butterflies take each (a, b) in the halves of a block to (a + w b, a - w b), or, transposed, to (a + b, w (a - b)).
// Each block has its own factor w.
type Butterflies struct {
	// Long takes halves of so many vectors. If there are several blocks, they lie end to end.
	Long func(modulus uint64, low, high, factors *uint32, blocks, vectors int)
	// Short takes halves of a power of two of bytes, up to a vector, and so many pairs of vectors.
	Short func(modulus uint64, x, factors *uint32, pairs, halfBytes int)
}

// Binomial multiplies in F[t]/(t^d - w), where an element has 16 bytes: x y is the sum over i of x_i (t^i y).
// y moves on by yStep bytes for each vector. Term i has three entries, each with a number for every word of an element:
// the word of x that goes there; all ones where t^i takes that word of y past t^d, so that it gains the factor w; and the word of y that goes there.
type Binomial func(modulus, w uint64, z, x, y *uint32, vectors, yStep int, terms *[3][4]uint32)

// Loops are one field's in one instruction set.
type Loops struct {
	Name        string // of the set
	VectorWords int

	Add, Sub, Mul    Pointwise // x + y, x - y, x y
	Scale, AddScaled Pointwise // k x, k x + y
	// Dot returns the sum of the integer products of up to 2^24 elements. Digit j counts 2^(32 j) times.
	Dot          func(modulus uint64, x, y *uint32, vectors int) (digits [4]uint64)
	Split, Merge Butterflies // the second is transposed
	// AddAndSub does the butterflies whose factor is 1.
	AddAndSub func(modulus uint64, low, high *uint32, vectors int)
	Binomial  Binomial
}

// Poseidon2 permutes states that lie side by side, with a plane for each lane. The planes are stride bytes apart.
// The constants come in the order of their use, with p taken off in a 31-bit field. horizen is 1 for HorizenLabs' M4, and 0 for Plonky3's.
//
// positives is 0 for any diagonal. Otherwise the field has 31 bits, and the diagonal is like Plonky3's: -2, 1, 2, 1/2, 3, 4, -1/2, -3, -4,
// then so many of 1/2^k, and the rest -1/2^k. It then holds k for each of the fractions.
type Poseidon2 func(modulus uint64, planes *uint32, stride, vectors int, constants, diagonal *uint64, width, fullRounds, partialRounds, horizen, positives int)

// Hashes are those of one instruction set.
type Hashes struct {
	Name        string
	VectorWords int

	Monty31Degree3, Monty31Degree7, Goldilocks Poseidon2
	// Keccak is Keccak-f[1600], on 25 planes.
	Keccak func(planes *uint64, stride, vectors int)
}
