package cpu

import (
	"math/bits"
)

// The butterflies work on the stored words of gnark-crypto's elements, with its
// results but without its branches, which random data makes unpredictable.

const modulus = 1<<64 - 1<<32 + 1

// subWords allows y = p. After a borrow, adding p is subtracting 2^32 - 1.
func subWords(x, y uint64) uint64 {
	d, borrow := bits.Sub64(x, y, 0)
	return d - uint64(-uint32(borrow))
}

func addWords(x, y uint64) uint64 { return subWords(x, modulus-y) }

// mulWords is Montgomery's product: 1/p = 1 + 2^32 modulo 2^64, so reducing takes no multiplication.
func mulWords(x, y uint64) uint64 {
	hi, lo := bits.Mul64(x, y)
	m, carry := bits.Add64(lo, lo<<32, 0)
	d, borrow := bits.Sub64(hi, m-m>>32-carry, 0)
	return d - uint64(-uint32(borrow))
}

// A tree holds the factors of x^n - 1. Block k of a level is a polynomial modulo
// x^(2h) - tree[k]^2, and its halves 2k and 2k+1 are modulo x^h - tree[k] and x^h + tree[k].
type tree []uint64

// split takes a block to its remainders: (a, b) to (a + wb, a - wb).
func split(low, high []uint64, w uint64) {
	high = high[:len(low)]
	for i, a := range low {
		b := mulWords(high[i], w)
		low[i], high[i] = addWords(a, b), subWords(a, b)
	}
}

// merge is the transpose of split: (a, b) to (a + b, w(a - b)).
func merge(low, high []uint64, w uint64) {
	high = high[:len(low)]
	for i, a := range low {
		b := high[i]
		low[i], high[i] = addWords(a, b), mulWords(subWords(a, b), w)
	}
}

// A network is all the levels below a block. Splitting takes natural order to
// reversed, and merging reversed to natural; both evaluate at the same points.
type network struct {
	tree    tree
	width   int // words in a row
	merging bool
}

// leafWords fit the first-level cache, and are taken level by level.
const leafWords = 1 << 11

// run transforms x, which is the blocks from first on of a level, each of size words.
func (n network) run(x []uint64, first, size int, spread spreader) {
	const enoughBlocks = 128 // to share evenly among any cores
	blocks := len(x) / size
	if blocks >= enoughBlocks || size <= leafWords || size == n.width {
		spread(blocks, grain/4/size, func(lo, hi int) {
			for k := lo; k < hi; k++ {
				n.block(x[k*size:][:size], first+k)
			}
		})
		return
	}
	half := size / 2
	n.around(func() {
		spread(len(x)/2, grain, func(lo, hi int) {
			for lo < hi {
				k, i := lo/half, lo%half
				run := min(hi-lo, half-i)
				n.butterflies(x[k*size+i:][:run], x[k*size+i+half:], first+k)
				lo += run
			}
		})
	}, func() { n.run(x, 2*first, half, spread) })
}

// around does a level before what lies below it, or after when merging.
func (n network) around(level, below func()) {
	if n.merging {
		level, below = below, level
	}
	level()
	below()
}

func (n network) butterflies(low, high []uint64, k int) {
	if n.merging {
		merge(low, high, n.tree[k])
	} else {
		split(low, high, n.tree[k])
	}
}

// block transforms block k, depth first, so that the lower levels run in cache.
func (n network) block(x []uint64, k int) {
	if len(x) <= leafWords {
		n.leaf(x, k)
		return
	}
	half := len(x) / 2
	n.around(func() { n.butterflies(x[:half], x[half:], k) }, func() {
		n.block(x[:half], 2*k)
		n.block(x[half:], 2*k+1)
	})
}

func (n network) leaf(x []uint64, k int) {
	levels := bits.Len(uint(len(x)/n.width)) - 1
	for l := range levels {
		if n.merging {
			l = levels - 1 - l
		}
		half, factors := len(x)>>(l+1), n.tree[k<<l:][:1<<l]
		switch {
		case half > 1:
			for i := range factors {
				n.butterflies(x[2*i*half:][:half], x[(2*i+1)*half:], k<<l+i)
			}
		case n.merging:
			for i, w := range factors {
				a, b := x[2*i], x[2*i+1]
				x[2*i], x[2*i+1] = addWords(a, b), mulWords(subWords(a, b), w)
			}
		default:
			for i, w := range factors {
				a, b := x[2*i], mulWords(x[2*i+1], w)
				x[2*i], x[2*i+1] = addWords(a, b), subWords(a, b)
			}
		}
	}
}
