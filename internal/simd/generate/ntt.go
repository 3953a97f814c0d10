package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // so that it reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
)

// butterfly takes (a, b) to (a + w b, a - w b), or, transposed, to (a + b, w (a - b)).
func (g generator) butterfly(a, b vector, timesW func(vector) vector, transposed bool) (vector, vector) {
	if !transposed {
		return g.addAndSub(a, timesW(b))
	}
	a, b = g.addAndSub(a, b)
	return a, timesW(b)
}

var direction = map[bool]string{false: "split", true: "merge"}

// longBlocks does the butterflies of blocks whose halves are whole vectors. Each block has a factor.
func (g generator) longBlocks(transposed bool) {
	g.function(direction[transposed]+"Long", "low, high, factors *uint32, blocks, vectors int)")
	low, high, factors, vectors := pointer("low"), pointer("high"), pointer("factors"), integer("vectors")
	half := GP64()
	IMUL3Q(U8(g.bytes), vectors, half)
	countDown(integer("blocks"), 1, func() {
		w := g.prepare(g.repeat(vector{factors}, g.elementBytes()))
		inStep(clone(vectors), 2, func(n int) {
			lows, highs := places(low, g.bytes, n), places(high, g.bytes, n)
			a, b := g.butterfly(g.load(lows), g.load(highs), func(x vector) vector { return g.scale(x, w) }, transposed)
			g.store(lows, a)
			g.store(highs, b)
			advance(n*g.bytes, low, high)
		})
		ADDQ(half, low.Base)
		ADDQ(half, high.Base)
		advance(g.elementBytes(), factors)
	})
	finish()
}

// firstBlock does the butterflies whose factor is 1, which are the same in both directions.
func (g generator) firstBlock() {
	g.function("addAndSub", "low, high *uint32, vectors int)")
	low, high := pointer("low"), pointer("high")
	countDown(integer("vectors"), 1, func() {
		a, b := g.addAndSub(g.load(vector{low}), g.load(vector{high}))
		g.store(vector{low}, a)
		g.store(vector{high}, b)
		advance(g.bytes, low, high)
	})
	finish()
}

// shortBlocks is for halves of at most a vector, whose size is a power of two. It takes a pair of vectors at
// a time, gathers the low halves in one and the high halves in the other, and afterwards puts them back.
func (g generator) shortBlocks(transposed bool) {
	g.function(direction[transposed]+"Short", "x, factors *uint32, pairs, halfBytes int)")
	x, factors, pairs, halfBytes := pointer("x"), pointer("factors"), integer("pairs"), integer("halfBytes")
	for half := g.elementBytes(); half <= g.bytes; half *= 2 {
		blocks, words := g.bytes/half, g.elementBytes()/4
		when(halfBytes, half, func() {
			order := g.load(g.indices(fmt.Sprint("factors", words, "x", half), func(word int) int {
				i := 4 * word / half // the blocks of the two vectors alternate
				return (i/2+i%2*blocks/2)*words + word%words
			}))
			inStep(pairs, g.ways(), func(n int) {
				first, second, size := places(x, 2*g.bytes, n), places(x.Offset(g.bytes), 2*g.bytes, n), blocks*g.elementBytes()
				a, b := g.exchange(g.load(first), g.load(second), half)
				a, b = g.butterfly(a, b, func(x vector) vector {
					w := g.repeat(places(factors, size, n), size)
					if blocks > 1 {
						w = g.op(VPERMD, order, w)
					}
					return g.mul(x, w)
				}, transposed)
				a, b = g.exchange(a, b, half)
				g.store(first, a)
				g.store(second, b)
				advance(2*n*g.bytes, x)
				advance(n*size, factors)
			})
		})
	}
	finish()
}

// exchange swaps the odd pieces of a with the even ones of b. A piece has so many bytes.
func (s isa) exchange(a, b vector, piece int) (vector, vector) {
	switch {
	case piece == s.bytes:
		return a, b
	case piece == 8:
		return s.op(VPUNPCKLQDQ, a, b), s.op(VPUNPCKHQDQ, a, b)
	case s.hasMasks():
		pick := func(odd int) vector {
			z := s.load(slices.Repeat(s.indices(fmt.Sprint("exchange", piece, "x", odd), func(word int) int {
				return word&^(piece/4) + odd*piece/4 + 4*word/piece%2*16 // from 16 on, the words are b's
			}), len(a)))
			into(z, VPERMI2D, a, b)
			return z
		}
		return pick(0), pick(1)
	case piece == 4:
		return s.op(four(VPBLENDD), a, s.op(VPSLLQ, b, number(32)), number(0b1010_1010)), s.op(four(VPBLENDD), s.high(a), b, number(0b1010_1010))
	}
	return s.op(four(VPERM2I128), a, b, number(0x20)), s.op(four(VPERM2I128), a, b, number(0x31))
}
