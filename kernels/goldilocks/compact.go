package goldilocks

import (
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
func (f Compact) Mul(x, y Lazy) Lazy { return f.product(x, y, 4, 4).shrink() }

// MulAdd returns x[i] * factors[i] + sum, for each i.
func (f Compact) MulAdd(x []Lazy, factors []uint64, sum Lazy) []Lazy {
	z := make([]Lazy, len(x))
	for i, d := range factors {
		factor := Short(Elem{ir.Const(d), ir.Const(d >> 32)})
		for k := range factor {
			word, _ := factor[k].Word.Constant()
			factor[k] = limb.Const(int64(int32(word)))
		}
		z[i] = f.product(x[i], factor, 5, 0).Add(sum).shrink()
	}
	return z
}

// product returns x * y with limbs of about 25 bits.
//
// A limb of the plain product has up to 38 bits, of which multiplication gives
// the low 32. The product of the limbs without their last few bits fits a word,
// and is near enough to serve as the carry into the next limb. What stays is then
// small, and so is determined by its low 32 bits.
func (f Compact) product(x, y Lazy, cutX, cutY int) (z Lazy) {
	whole := f.convolve(x, y)
	if whole.within(1 << limbBits) {
		return whole
	}
	var xLow, xHigh, yLow, yHigh, carries Lazy
	for k := range x {
		xLow[k], xHigh[k] = x[k].Split(cutX)
		yLow[k], yHigh[k] = y[k].Split(cutY)
	}
	// The neglected terms give the range, and are never computed.
	neglected := f.convolve(xLow, y).Add(f.convolve(f.Shl(xHigh, cutX), yLow))
	for k, estimate := range f.convolve(xHigh, yHigh) {
		stays, carry := estimate.Split(limbBits - cutX - cutY)
		z[k], carries[k] = neglected[k].Add(stays.Shl(cutX+cutY)).ComputedAs(whole[k].Sub(carry.Shl(limbBits))), carry
	}
	for k, c := range carries {
		z.addAt(k+1, c)
	}
	return z
}

// convolve multiplies limb by limb: 16 products, or 10 for a square.
func (f Compact) convolve(x, y Lazy) Lazy {
	var once, twice Lazy
	for i := range x {
		for j := range y {
			if x != y || i == j {
				once.addAt(i+j, x[i].Mul(y[j]))
			} else if i < j {
				twice.addAt(i+j, x[i].Mul(y[j]))
			}
		}
	}
	return once.Add(f.Shl(twice, 1))
}

func (x Lazy) within(bound int64) bool {
	for _, l := range x {
		if l.Min < -bound || l.Max > bound {
			return false
		}
	}
	return true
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
