package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // so that it reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
)

// monty31 is the field of any odd p below 2^31. The modulus has p in its lower word, and 1/p modulo 2^32 in its upper.
//
// A multiplication takes every other word and gives 64 bits, so products are made for the even words and for the odd ones.
type monty31 struct {
	isa
	p, inverse vector
	evenWords  Op // a mask
}

func (*monty31) name() string      { return "Monty31" }
func (*monty31) elementBytes() int { return 4 }
func (*monty31) degrees() []int    { return []int{3, 7} }
func (*monty31) ways() int         { return 2 }

func (f *monty31) begin() {
	modulus := f.repeat(argument("modulus"), 8)
	f.p, f.inverse = f.op(VPSHUFD, modulus, number(0)), f.high(modulus)
	if f.hasMasks() {
		bits := GP32()
		f.evenWords = K()
		MOVL(U32(0x5555), bits)
		KMOVW(bits, f.evenWords)
	}
}

// fromDouble takes [0, 2p) to [0, p), and fromSigned takes [-p, p) there. Of the two candidates, the wrong one is larger as an unsigned word.
func (f *monty31) fromDouble(x vector) vector { return f.op(VPMINUD, x, f.op(VPSUBD, x, f.p)) }
func (f *monty31) fromSigned(x vector) vector { return f.op(VPMINUD, x, f.op(VPADDD, x, f.p)) }

func (f *monty31) add(x, y vector) vector                 { return f.fromDouble(f.op(VPADDD, x, y)) }
func (f *monty31) sub(x, y vector) vector                 { return f.fromSigned(f.op(VPSUBD, x, y)) }
func (f *monty31) addAndSub(x, y vector) (vector, vector) { return f.add(x, y), f.sub(x, y) }

// split returns the even words followed by the odd ones, each in the lower half of 64 bits.
func (f *monty31) split(x vector) vector { return slices.Concat(x, f.high(x)) }

// join undoes that for the upper halves, and uses x up.
func (f *monty31) join(x vector) vector {
	even, odd := x[:len(x)/2], x[len(x)/2:]
	if f.hasMasks() {
		into(odd, VPSHUFD, vector{f.evenWords}, even, number(0b11_11_01_01))
		return odd
	}
	return f.op(four(VPBLENDD), f.high(even), odd, number(0b1010_1010))
}

// reduce is Montgomery's t - (t/p mod 2^32) p, whose lower word is zero. The multiplication says whether words have signs.
// The upper word is in (-p, p) if t is an unsigned product of numbers below p, or a signed one of numbers in [-p, p].
func (f *monty31) reduce(multiply func(...Op), t vector) vector {
	return f.op(VPSUBD, t, f.op(multiply, f.op(VPMULUDQ, t, f.inverse), f.p))
}

func (f *monty31) mul(x, y vector) vector {
	return f.fromSigned(f.join(f.reduce(VPMULUDQ, f.op(VPMULUDQ, f.split(x), f.split(y)))))
}

// prepare returns the number v that w stands for, and q = floor(2^32 v / p). Since 2^32 v = q p + w, q is -w/p modulo 2^32.
func (f *monty31) prepare(w vector) factor {
	q := f.op(VPMULLD, f.op(VPSUBD, f.constant(0), w), f.inverse)
	return factor{f.high(f.op(VPADDQ, f.op(VPMULUDQ, q, f.p), f.op(VPSRLQ, w, number(32)))), q}
}

// scale is Shoup's product: x v - floor(x q / 2^32) p is in [0, 2p).
func (f *monty31) scale(x vector, w factor) vector {
	quotient := f.join(f.op(VPMULUDQ, f.split(x), w[1]))
	return f.fromDouble(f.op(VPSUBD, f.op(VPMULLD, x, w[0]), f.op(VPMULLD, quotient, f.p)))
}

// prepareHalving returns 2^k - 1, (p - 1)/2^k and k, for the k in memory.
func (f *monty31) prepareHalving(place Mem) factor {
	ones, k := f.constant(1<<64-1), f.repeat(vector{place}, 4)
	return factor{f.xor(f.op(VPSLLVD, ones, k), ones), f.op(VPSRLVD, f.p, k), k}
}

// halve returns x/2^k. With r = -x modulo 2^k, that is (x + r p)/2^k = ceil(x / 2^k) + r (p - 1)/2^k, which is below p.
func (f *monty31) halve(x vector, w factor) vector {
	up := f.op(VPADDD, x, w[0])
	r := f.op(f.either(three(VPANDN), VPANDNQ), up, w[0])
	return f.op(VPADDD, f.op(VPSRLVD, up, w[2]), f.op(VPMULLD, r, w[1]))
}

func (f *monty31) products(x, y vector) [][]vector {
	t := f.op(VPMULUDQ, f.split(x), f.split(y))
	return [][]vector{{f.op(VPADDQ, t[:len(x)], t[len(x):])}}
}

// sBox stays with signed words, and split, until the end. Its constant has had p taken off.
func (f *monty31) sBox(x, c vector, degree int) vector {
	times := func(x, y vector) vector { return f.reduce(VPMULDQ, f.op(VPMULDQ, x, y)) }
	x = f.split(f.op(VPADDD, x, c))
	square := f.high(times(x, x))
	if degree == 7 {
		x = f.high(times(x, square))
		square = f.high(times(square, square))
	}
	return f.fromSigned(f.join(times(x, square)))
}
