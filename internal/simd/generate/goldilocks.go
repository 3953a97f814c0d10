package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // so that it reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
)

// goldilocks is the field of p = 2^64 - 2^32 + 1.
//
// AVX2 compares only signed numbers. Flipping the top bit of both, here called biasing, makes that an unsigned comparison.
type goldilocks struct {
	isa
	epsilon, bias vector // epsilon is 2^32 - 1, which is -p
}

func (*goldilocks) name() string      { return "Goldilocks" }
func (*goldilocks) elementBytes() int { return 8 }
func (*goldilocks) degrees() []int    { return []int{7} }
func (f *goldilocks) ways() int       { return f.bytes / 32 }

func (f *goldilocks) begin() {
	if f.epsilon = f.constant(1<<32 - 1); !f.hasMasks() {
		f.bias = f.constant(1 << 63)
	}
}

func (f *goldilocks) biased(x vector) vector {
	if f.hasMasks() {
		return x
	}
	return f.xor(x, f.bias)
}

func (f *goldilocks) upper(x vector) vector { return f.op(VPSRLQ, x, number(32)) }
func (f *goldilocks) lower(x vector) vector { return f.and(x, f.epsilon) }

// correct applies an instruction with epsilon to z where x < y, which are biased or both below 2^63. It uses z up.
func (f *goldilocks) correct(instruction func(...Op), z, x, y vector) vector {
	if !f.hasMasks() {
		return f.op(instruction, z, f.upper(f.op(VPCMPGTQ, y, x)))
	}
	const less = 1
	masks := make(vector, len(z))
	for i := range masks {
		masks[i] = K()
	}
	into(masks, VPCMPUQ, x, y, number(less))
	into(z, instruction, masks, z, f.epsilon)
	return z
}

// difference takes biased numbers, of which y may be p. After a borrow, adding p is subtracting epsilon.
func (f *goldilocks) difference(x, y vector) vector {
	return f.correct(VPSUBQ, f.op(VPSUBQ, x, y), x, y)
}

// negated returns p - y, biased.
func (f *goldilocks) negated(y vector) vector {
	p := uint64(1<<64 - 1<<32 + 1)
	if !f.hasMasks() {
		p ^= 1 << 63
	}
	return f.op(VPSUBQ, f.constant(p), y)
}

func (f *goldilocks) sub(x, y vector) vector { return f.difference(f.biased(x), f.biased(y)) }
func (f *goldilocks) add(x, y vector) vector { return f.difference(f.biased(x), f.negated(y)) }

func (f *goldilocks) addAndSub(x, y vector) (vector, vector) {
	x = f.biased(x)
	return f.difference(x, f.negated(y)), f.difference(x, f.biased(y))
}

// subBoth returns x - y - z. A biased number less a plain one is biased, so the first difference is ready for the second.
func (f *goldilocks) subBoth(x, y, z vector) vector {
	x = f.biased(x)
	return f.difference(f.correct(VPSUBQ, f.op(VPSUBQ, x, y), x, f.biased(y)), f.biased(z))
}

// timesEpsilon returns that of the lower word, which is below p. Since 2^-32 = -epsilon, it is minus that word over 2^32.
func (f *goldilocks) timesEpsilon(x vector) vector { return f.op(VPMULUDQ, x, f.epsilon) }

// mul is Montgomery's product. With x y = a + 2^32 b + 2^64 h, and since 2^-64 = -2^32, x y / 2^64 = h - 2^32 a - epsilon b.
func (f *goldilocks) mul(x, y vector) vector {
	xHigh, yHigh := f.high(x), f.high(y)
	a := f.op(VPMULUDQ, x, y)
	cross := f.op(VPADDQ, f.op(VPMULUDQ, xHigh, y), f.upper(a))
	b := f.op(VPADDQ, f.op(VPMULUDQ, x, yHigh), f.lower(cross))
	h := f.op(VPADDQ, f.op(VPADDQ, f.op(VPMULUDQ, xHigh, yHigh), f.upper(cross)), f.upper(b))
	return f.subBoth(h, f.op(VPSLLQ, a, number(32)), f.timesEpsilon(b))
}

// prepare returns the words of u = -w / 2^32 and of v = -w.
func (f *goldilocks) prepare(w vector) factor {
	u, v := f.sub(f.timesEpsilon(w), f.upper(w)), f.biased(f.negated(w))
	return factor{u, f.high(u), v, f.high(v)}
}

// scale needs one division by 2^32, not two. The words of x give x0 u + x1 v = a + 2^32 (s + t), with s and t below p.
// That is -x w / 2^32, so x w / 2^64 = epsilon a - s - t.
func (f *goldilocks) scale(x vector, w factor) vector {
	xHigh, first := f.high(x), f.op(VPMULUDQ, x, w[0])
	s := f.op(VPADDQ, f.op(VPMULUDQ, x, w[1]), f.upper(first))
	a := f.op(VPADDQ, f.op(VPMULUDQ, xHigh, w[2]), f.lower(first))
	t := f.op(VPADDQ, f.op(VPMULUDQ, xHigh, w[3]), f.upper(a))
	return f.subBoth(f.timesEpsilon(a), s, t)
}

func (f *goldilocks) products(x, y vector) [][]vector {
	xHigh, yHigh := f.high(x), f.high(y)
	return [][]vector{{f.op(VPMULUDQ, x, y)}, {f.op(VPMULUDQ, xHigh, y), f.op(VPMULUDQ, x, yHigh)}, {f.op(VPMULUDQ, xHigh, yHigh)}}
}

func (f *goldilocks) sBox(x, c vector, _ int) vector {
	x = f.add(x, c)
	square := f.mul(x, x)
	return f.mul(f.mul(x, square), f.mul(square, square))
}
