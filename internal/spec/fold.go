package spec

import (
	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/arith"
)

// MaxFoldBits is the log of the largest arity of a fold.
const MaxFoldBits = 4

// Fold holds the constants of a FRI fold of arity 2^Bits. That is Bits folds of
// arity 2 on the subgroup, each of which takes the values a at x and b at -x to
// a + b + challenge * (a - b)/x at x^2, and then a division by the arity.
type Fold[K arith.Value] struct {
	Bits        int
	Reciprocals Domain
	Challenges  [MaxFoldBits]K
	// Turns[k] is the factor that takes 1/x from the first pair of an output's inputs to pair k, in bit-reversed order.
	Turns [1 << (MaxFoldBits - 1)]fr.Element
	Scale fr.Element
}

// NewFold describes a fold of values on d.
func NewFold[K arith.Value](d Domain, bits int, challenge K) Fold[K] {
	f := Fold[K]{Bits: bits, Reciprocals: d.Reciprocals(), Scale: arith.Inverse(fr.NewElement(1 << bits))}
	challenge = arith.Mul(challenge, arith.Inverse(d.Shift))
	for level := range bits {
		f.Challenges[level], challenge = challenge, arith.Mul(challenge, challenge)
	}
	turn := f.Reciprocals.Generator(bits)
	for k := range 1 << (bits - 1) {
		f.Turns[k] = arith.Pow(turn, Reverse(2*k, bits))
	}
	return f
}
