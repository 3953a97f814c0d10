package goldilocks

import (
	"slices"

	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels/limb"
)

// Compact is [Loose] for a target without carries. Values stay in the limbs of
// [Lazy] from one product to the next, and are reduced when those are within compactBound.
type Compact struct{}

const (
	// compactBound is a fixed point: a product of such limbs is below 3 * 2^24, and shrinks to such limbs.
	compactBound = 1 << 18
	// compactSumBound is as far as a sum may grow in a loop.
	compactSumBound = 80 * compactBound
)

// Lift returns any 64-bit number as a sum.
func (Compact) Lift(x Elem) Lazy { return Unpack(x) }

// Widen returns a reduced value as a sum.
func (Compact) Widen(x Lazy) Lazy { return x }

// Add returns x + y.
func (Compact) Add(x, y Lazy) Lazy { return x.Add(y) }

// Shl returns x * 2^n, for a small n.
func (Compact) Shl(x Lazy, n int) Lazy {
	for k := range x {
		x[k] = x[k].Shl(n)
	}
	return x
}

// Reduce returns x with short limbs.
func (Compact) Reduce(x Lazy) Lazy { return x.shrink() }

// Canonical returns x modulo p.
func (Compact) Canonical(x Lazy) Elem { return x.Reduce() }

// Mul returns x * y.
//
// A limb of the plain product has up to 38 bits, of which multiplication gives
// the low 32. The product of the limbs without their last few bits fits a word,
// and is near enough to serve as the carry into the next limb. What stays is then
// small, and so is determined by its low 32 bits.
func (f Compact) Mul(x, y Lazy) Lazy {
	const cut = 4
	var xLow, xHigh, yLow, yHigh, carries, z Lazy
	for k := range x {
		xLow[k], xHigh[k] = x[k].Split(cut)
		yLow[k], yHigh[k] = y[k].Split(cut)
	}
	// The neglected terms give the range, and are never computed.
	whole, neglected := convolve(x, y), convolve(xLow, y).Add(convolve(f.Shl(xHigh, cut), yLow))
	for k, estimate := range convolve(xHigh, yHigh) {
		stays, carry := estimate.Split(limbBits - 2*cut)
		z[k], carries[k] = neglected[k].Add(stays.Shl(2*cut)).ComputedAs(whole[k].Sub(carry.Shl(limbBits))), carry
	}
	return z.shrink().Add(carries.TimesB(1))
}

// convolve multiplies limb by limb: 16 products, or 10 for a square. Those that
// wrap round are summed first, since a multiply-add negates its addend for nothing.
func convolve(x, y Lazy) (z Lazy) {
	term := func(i, j int) limb.Int {
		switch {
		case x != y || i == j:
			return x[i].Mul(y[j])
		case i < j:
			return x[i].Mul(y[j].Shl(1))
		}
		return limb.Int{}
	}
	for k := range z {
		for i := k + 1; i < len(x); i++ {
			z[k] = z[k].Add(term(i, k+len(x)-i))
		}
		z[k] = term(0, k).Sub(z[k])
		for i := 1; i <= k; i++ {
			z[k] = z[k].Add(term(i, k-i))
		}
	}
	return z
}

// Lane returns the words of a reduced value in the form that Diffuse takes.
func (Compact) Lane(x Lazy) []ir.Word { return digitsOf(x[:], limbBits, 1, digits{}).words() }

// FromLane returns such a value as a sum.
func (Compact) FromLane(lane []ir.Word) Lazy { return digitsFromWords(lane).lazy() }

// Diffuse returns diagonal[i] * lanes[i] + the sum of all lanes, for each i.
func (Compact) Diffuse(lanes [][]ir.Word, diagonal []uint64) (z [][]ir.Word) {
	var sum digits
	for _, lane := range slices.Backward(lanes) { // the first is the last to be ready
		sum = sum.add(digitsFromWords(lane))
	}
	for i, d := range diagonal {
		x := digitsFromWords(lanes[i])
		z = append(z, digitsOf(x[:], digitBits, d, sum).words())
	}
	return z
}

// Words returns the words of a reduced value.
func (f Compact) Words(x Lazy) []ir.Word { return f.store(x, compactBound) }

// FromWords undoes Words.
func (f Compact) FromWords(words []ir.Word) Lazy { return f.load(words, compactBound) }

// SumWords returns the words of a sum.
func (f Compact) SumWords(x Lazy) []ir.Word { return f.store(x, compactSumBound) }

// SumFromWords undoes SumWords.
func (f Compact) SumFromWords(words []ir.Word) Lazy { return f.load(words, compactSumBound) }

func (Compact) store(x Lazy, bound int64) (words []ir.Word) {
	for _, l := range x {
		words = append(words, l.Within(-bound, bound))
	}
	return words
}

func (Compact) load(words []ir.Word, bound int64) (x Lazy) {
	for k := range x {
		x[k] = limb.Int{Word: words[k], Min: -bound, Max: bound}
	}
	return x
}
