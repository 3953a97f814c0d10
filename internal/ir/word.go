package ir

import "math/bits"

// Word is a 32-bit value. Arithmetic wraps round, so a word may equally stand
// for a signed number; only [Word.Sar] reads it as one. The zero Word is the constant 0.
type Word struct{ v value }

// Integer is what a constant can be made from.
type Integer interface {
	~int | ~int32 | ~int64 | ~uint | ~uint8 | ~uint32 | ~uint64
}

// Const returns the constant k mod 2^32.
func Const[T Integer](k T) Word { return Word{value{k: uint32(k)}} }

// Constant returns x's value, if that is known while the kernel is built.
func (x Word) Constant() (uint32, bool) { return x.v.k, x.v.n == nil }

func constants(x, y Word) bool { return x.v.n == nil && y.v.n == nil }

// ordered puts the operands of a commutative operation in one order, a constant last.
func ordered(x, y Word) (Word, Word) {
	if x.v.n == nil || y.v.n != nil && y.v.n.id < x.v.n.id {
		return y, x
	}
	return x, y
}

// Add returns x + y.
func (x Word) Add(y Word) Word {
	switch x, y = ordered(x, y); {
	case constants(x, y):
		return Const(x.v.k + y.v.k)
	case y.v.is(0):
		return x
	}
	return Word{apply(opAdd, x.v, y.v)}
}

// Sub returns x - y.
func (x Word) Sub(y Word) Word {
	switch {
	case constants(x, y):
		return Const(x.v.k - y.v.k)
	case y.v.is(0):
		return x
	}
	return Word{apply(opSub, x.v, y.v)}
}

// Neg returns -x.
func (x Word) Neg() Word { return Word{}.Sub(x) }

// Mul returns the low word of x * y.
func (x Word) Mul(y Word) Word {
	switch x, y = ordered(x, y); {
	case constants(x, y):
		return Const(x.v.k * y.v.k)
	case y.v.is(0):
		return y
	case y.v.is(1):
		return x
	}
	return Word{apply(opMul, x.v, y.v)}
}

// DivMod returns the quotient and remainder of x by y, which must not be 0.
func (x Word) DivMod(y Word) (q, r Word) {
	switch {
	case y.v.is(0):
		Failf("division by zero")
	case constants(x, y):
		return Const(x.v.k / y.v.k), Const(x.v.k % y.v.k)
	case y.v.n == nil && y.v.k&(y.v.k-1) == 0:
		return x.Shr(bits.TrailingZeros32(y.v.k)), x.And(Const(y.v.k - 1))
	}
	q = Word{apply(opDiv, x.v, y.v)}
	return q, x.Sub(q.Mul(y))
}

// And returns x & y.
func (x Word) And(y Word) Word {
	switch x, y = ordered(x, y); {
	case constants(x, y):
		return Const(x.v.k & y.v.k)
	case y.v.is(0):
		return y
	case y.v.is(^uint32(0)):
		return x
	}
	return Word{apply(opAnd, x.v, y.v)}
}

// Or returns x | y.
func (x Word) Or(y Word) Word {
	switch x, y = ordered(x, y); {
	case constants(x, y):
		return Const(x.v.k | y.v.k)
	case y.v.is(0):
		return x
	}
	return Word{apply(opOr, x.v, y.v)}
}

// Xor returns x ^ y.
func (x Word) Xor(y Word) Word {
	switch x, y = ordered(x, y); {
	case constants(x, y):
		return Const(x.v.k ^ y.v.k)
	case y.v.is(0):
		return x
	}
	return Word{apply(opXor, x.v, y.v)}
}

// Not returns ^x.
func (x Word) Not() Word { return x.Xor(Const(-1)) }

// Low returns the low n bits of x, for n up to 32.
func (x Word) Low(n int) Word { return x.And(Const(uint64(1)<<n - 1)) }

// Shl returns x << n.
func (x Word) Shl(n int) Word { return x.ShlBy(Const(n)) }

// Shr returns x >> n, filling with zeros.
func (x Word) Shr(n int) Word { return x.ShrBy(Const(n)) }

// ShlBy returns x << n. Unless n is a constant it must be below 32.
func (x Word) ShlBy(n Word) Word { return shift(opShl, x, n, x.v.k<<n.v.k) }

// ShrBy returns x >> n, filling with zeros. Unless n is a constant it must be below 32.
func (x Word) ShrBy(n Word) Word { return shift(opShr, x, n, x.v.k>>n.v.k) }

// Sar returns x >> n, filling with the sign: floor(x / 2^n) for a signed x.
func (x Word) Sar(n int) Word {
	return shift(opSar, x, Const(min(n, 31)), uint32(int32(x.v.k)>>n))
}

func shift(op opcode, x, n Word, folded uint32) Word {
	switch {
	case constants(x, n):
		return Const(folded)
	case n.v.is(0):
		return x
	case x.v.is(0), n.v.n == nil && n.v.k >= 32:
		return Word{}
	}
	return Word{apply(op, x.v, n.v)}
}

// Funnel returns the low word of (hi * 2^32 + lo) >> n, for n from 0 to 32.
// Funnel(x, x, n) rotates x to the right.
func Funnel(lo, hi Word, n int) Word {
	if n == 0 || n == 32 || lo.v.n == nil || hi.v.n == nil {
		return lo.Shr(n).Or(hi.Shl(32 - n))
	}
	return Word{apply(opFunnel, lo.v, hi.v, Const(n).v)}
}

// ReverseBits returns x with its 32 bits in the opposite order.
func (x Word) ReverseBits() Word {
	if k, ok := x.Constant(); ok {
		return Const(bits.Reverse32(k))
	}
	return Word{apply(opReverse, x.v)}
}

// Min returns the smaller of x and y.
func (x Word) Min(y Word) Word {
	if constants(x, y) {
		return Const(min(x.v.k, y.v.k))
	}
	return Word{apply(opMin, x.v, y.v)}
}

// Max returns the larger of x and y.
func (x Word) Max(y Word) Word {
	if constants(x, y) {
		return Const(max(x.v.k, y.v.k))
	}
	return Word{apply(opMax, x.v, y.v)}
}
