package curve25519

import (
	"math"
	"slices"

	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels/arith/limb"
)

// narrow holds Σ limb[i]·2^(13i) in twenty signed limbs. It is for targets that have only the low word of
// a product. Limbs are centred on zero, so that a sum can be multiplied by a sum with no carrying between:
// 20·2^13·2^13 < 2^31. Where the tracked ranges say that something would not fit, it is carried first.
type narrow struct{ b *ir.Builder }

const (
	limbBits    = 13
	limbCount   = 20
	topLimbBits = 255 - limbBits*(limbCount-1)
	narrowWrap  = 19 << (limbBits - topLimbBits) // 2^260 mod p

	settledLimit = 1<<(limbBits-1) + 8 // on the limbs of a carried element
	packLimit    = 1 << 20             // on those that pack takes
	columnLimit  = 1<<31 - 3<<26       // on a product's columns, leaving room for those that wrap round
)

// ranged declares the range of words that come back from a function or a loop.
func ranged(words []ir.Word, limit int64) []limb.Int {
	limbs := make([]limb.Int, len(words))
	for i, w := range words {
		limbs[i] = limb.Int{Word: w, Min: -limit, Max: limit}
	}
	return limbs
}

// checked is the converse of ranged.
func checked(x []limb.Int, limit int64) []ir.Word {
	words := make([]ir.Word, len(x))
	for i, l := range x {
		words[i] = l.Within(-limit, limit)
	}
	return words
}

func magnitude(x []limb.Int) (most int64) {
	for _, l := range x {
		most = max(most, -l.Min, l.Max)
	}
	return most
}

func (narrow) settled(words []ir.Word) []limb.Int { return ranged(words, settledLimit) }

func (narrow) settle(x []limb.Int) []ir.Word {
	if magnitude(x) > settledLimit {
		x = carried(x)
	}
	return checked(x, settledLimit)
}

// carried goes once round the limbs, and on until what is left is small.
func carried(x []limb.Int) []limb.Int {
	x = slices.Clone(x)
	for i := 0; i < limbCount || magnitude(x) > settledLimit; i++ {
		here, next := i%limbCount, (i+1)%limbCount
		var carry limb.Int
		if x[here], carry = x[here].SplitBalanced(limbBits); next == 0 {
			carry = carry.Mul(limb.Const(narrowWrap))
		}
		x[next] = x[next].Add(carry)
	}
	return x
}

func (narrow) unpack(words []ir.Word) []limb.Int {
	words = append(slices.Clone(words), ir.Word{})
	x := make([]limb.Int, limbCount)
	for i := range x {
		at := i * limbBits
		x[i] = limb.Bits(words[at/32], words[at/32+1], at%32, min(limbBits, 256-at))
	}
	return x
}

func (n narrow) pack(x []limb.Int) []ir.Word {
	return ir.Call(n.b, "pack", checked(x, packLimit), func(args []ir.Word) []ir.Word {
		// |x| < 2^268, so adding 2^14·p makes it positive. Folding in the bits from 255 up leaves
		// it below 2p. Then it is p or more exactly if x + 19 reaches 2^255.
		const bias = 1 << 14
		x := ranged(args, packLimit)
		x[limbCount-1] = x[limbCount-1].Add(limb.Const(bias << topLimbBits))
		x, excess := split255(x, limb.Const(-bias))
		_, reaches := split255(x, excess.Add(limb.Const(1)))
		x, _ = split255(x, excess.Add(reaches))

		words := make([]ir.Word, keyWords+1)
		for i, l := range x {
			word, shift := i*limbBits/32, i*limbBits%32
			if words[word] = words[word].Or(l.Word.Shl(shift)); shift+limbBits > 32 {
				words[word+1] = l.Word.Shr(32 - shift)
			}
		}
		return words[:keyWords]
	})
}

// split255 writes x + 19k as low + high·2^255, where low has 255 bits in limbs that are not negative.
func split255(x []limb.Int, k limb.Int) (low []limb.Int, high limb.Int) {
	low, high = make([]limb.Int, limbCount), k.Mul(limb.Const(19))
	for i := range x {
		low[i], high = x[i].Add(high).Split(min(limbBits, 255-i*limbBits))
	}
	return low, high
}

func limbwise(x, y []limb.Int, op func(x, y limb.Int) limb.Int) []limb.Int {
	z := make([]limb.Int, len(x))
	for i := range z {
		z[i] = op(x[i], y[i])
	}
	return z
}

func (narrow) add(x, y []limb.Int) []limb.Int { return limbwise(x, y, limb.Int.Add) }
func (narrow) sub(x, y []limb.Int) []limb.Int { return limbwise(x, y, limb.Int.Sub) }

func (narrow) scale(x []limb.Int, k int) []limb.Int {
	if magnitude(x)*int64(k) > math.MaxInt32-1<<20 {
		x = carried(x)
	}
	return carried(limbwise(x, x, func(l, _ limb.Int) limb.Int { return l.Mul(limb.Const(int64(k))) }))
}

// columnsFit reports whether every column of a product is within columnLimit.
func columnsFit(x, y []limb.Int) bool { return limbCount*magnitude(x)*magnitude(y) <= columnLimit }

func (n narrow) mul(x, y []limb.Int) []limb.Int {
	for !columnsFit(x, y) {
		if magnitude(x) < magnitude(y) {
			x, y = y, x
		}
		x = carried(x)
	}
	return n.settled(ir.Call(n.b, "mul", limb.Words(slices.Concat(x, y)), func(args []ir.Word) []ir.Word {
		halves := func(x, y []ir.Word) []ir.Word { return karatsuba(x, y, convolve) }
		return reduceColumns(karatsuba(args[:limbCount], args[limbCount:], halves))
	}))
}

func (n narrow) square(x []limb.Int) []limb.Int {
	if !columnsFit(x, x) {
		x = carried(x)
	}
	return n.settled(ir.Call(n.b, "square", limb.Words(x), func(x []ir.Word) []ir.Word {
		return reduceColumns(karatsuba(x, x, func(x, _ []ir.Word) []ir.Word { return selfConvolve(x) }))
	}))
}

// selfConvolve is convolve(x, x), with each cross term taken once.
func selfConvolve(x []ir.Word) []ir.Word {
	columns := make([]ir.Word, 2*len(x)-1)
	for i := range x {
		columns[2*i] = columns[2*i].Add(x[i].Mul(x[i]))
		for j := range i {
			columns[i+j] = columns[i+j].Add(x[i].Shl(1).Mul(x[j]))
		}
	}
	return columns
}

// convolve returns the columns Σ x[i]·y[k − i].
func convolve(x, y []ir.Word) []ir.Word {
	columns := make([]ir.Word, len(x)+len(y)-1)
	for i := range x {
		for j := range y {
			columns[i+j] = columns[i+j].Add(x[i].Mul(y[j]))
		}
	}
	return columns
}

// karatsuba is convolve by three convolutions of half the length. The identity holds
// modulo 2^32, so terms may wrap round as long as the columns themselves fit.
func karatsuba(x, y []ir.Word, halves func(x, y []ir.Word) []ir.Word) []ir.Word {
	half := len(x) / 2
	xSum, ySum := make([]ir.Word, half), make([]ir.Word, half)
	for i := range half {
		xSum[i], ySum[i] = x[i].Add(x[half+i]), y[i].Add(y[half+i])
	}
	low, high := halves(x[:half], y[:half]), halves(x[half:], y[half:])
	columns := slices.Concat(low, []ir.Word{{}}, high)
	for i, middle := range halves(xSum, ySum) {
		columns[half+i] = columns[half+i].Add(middle.Sub(low[i]).Sub(high[i]))
	}
	return columns
}

// reduceColumns wraps a product's upper columns round, each split in two so that 608 times it fits.
func reduceColumns(words []ir.Word) []ir.Word {
	columns := append(ranged(words, columnLimit), limb.Int{})
	var high limb.Int
	for i, upper := range columns[limbCount:] {
		columns[i] = columns[i].Add(upper.Low(limbBits).Add(high).Mul(limb.Const(narrowWrap)))
		high = upper.Shr(limbBits)
	}
	return checked(carried(columns[:limbCount]), settledLimit)
}
