package goldilocks

import (
	"slices"

	"github.com/starkgpu/starkgpu/internal/ir"
)

// Unreduced64 is arithmetic for long chains of products on a target with carries. Its
// values are plain, not in Montgomery form, and are brought below p only at the
// end. A reduced value is any 64-bit number. With W = 2^32, W^2 = W - 1 and W^3 = -1.
type Unreduced64 struct{ B *ir.Builder }

// Sum96 is a number of three words, the lowest first: room to add 2^32 reduced values.
type Sum96 [3]ir.Word

// Lift returns any 64-bit number as a sum.
func (Unreduced64) Lift(x Elem) Sum96 { return Sum96{x.Lo, x.Hi} }

// Widen returns a reduced value as a sum.
func (f Unreduced64) Widen(x Elem) Sum96 { return f.Lift(x) }

// Add returns x + y.
func (f Unreduced64) Add(x, y Sum96) (z Sum96) {
	var carry ir.Carry
	for k := range z {
		z[k], carry = f.B.AddCarry(x[k], y[k], carry)
	}
	return z
}

// Shl returns x * 2^n, for a small n.
func (Unreduced64) Shl(x Sum96, n int) Sum96 {
	return Sum96{x[0].Shl(n), ir.Funnel(x[0], x[1], 32-n), ir.Funnel(x[1], x[2], 32-n)}
}

// Reduce returns (x[0], x[1]) + x[2] (W - 1).
func (f Unreduced64) Reduce(x Sum96) Elem {
	if x[2] == (ir.Word{}) {
		return Elem{x[0], x[1]}
	}
	return f.wrap(f.addMultiple(Elem{x[0], x[1]}, x[2]))
}

// addMultiple returns x + k (W - 1).
func (f Unreduced64) addMultiple(x Elem, k ir.Word) (Elem, ir.Carry) {
	lo, carry := f.B.MulLoAdd(k, ir.Const(-1), x.Lo, ir.Carry{})
	hi, carry := f.B.MulHiAdd(k, ir.Const(-1), x.Hi, carry)
	return Elem{lo, hi}, carry
}

// wrap brings in the carry of an addition of at most p, which cannot carry again.
func (f Unreduced64) wrap(x Elem, carry ir.Carry) Elem {
	k, _ := f.B.AddCarry(ir.Word{}, ir.Word{}, carry)
	lo, carry := f.B.AddCarry(x.Lo, k.Neg(), ir.Carry{})
	hi, _ := f.B.AddCarry(x.Hi, ir.Word{}, carry)
	return Elem{lo, hi}
}

// Canonical returns x modulo p.
func (f Unreduced64) Canonical(x Sum96) Elem { return field(f).Sub(f.Reduce(x), modulus) }

// oneLessW is 1 - W modulo p.
var oneLessW = Elem{ir.Const(2), ir.Const(-2)}

// Mul returns x * y.
func (f Unreduced64) Mul(x, y Elem) Elem { return f.offsetProduct(x, y, oneLessW) }

// Lane returns the words of a reduced value in the form that Diffuse takes.
func (Unreduced64) Lane(x Elem) []ir.Word { return x.Words() }

// FromLane returns such a value as a sum.
func (f Unreduced64) FromLane(lane []ir.Word) Sum96 { return f.Lift(ElemOf(lane)) }

// Diffuse returns diagonal[i] * lanes[i] + the sum of all lanes, for each i.
func (f Unreduced64) Diffuse(lanes [][]ir.Word, diagonal []uint64) (z [][]ir.Word) {
	sum := f.Lift(oneLessW)
	for _, lane := range slices.Backward(lanes) { // the first is the last to be ready
		sum = f.Add(sum, f.FromLane(lane))
	}
	addend := f.Reduce(sum)
	for i, d := range diagonal {
		z = append(z, f.offsetProduct(ElemOf(lanes[i]), Elem{ir.Const(d), ir.Const(d >> 32)}, addend).Words())
	}
	return z
}

// offsetProduct returns x * y + z + W - 1.
//
// The four words of x * y + z stand for (w0, w1) + w2 (W - 1) - w3. The offset
// turns -w3 into its complement, so that the high half becomes a number in [0, p)
// and there is no borrow to mend. Callers take it off z, which is added for free.
func (f Unreduced64) offsetProduct(x, y, z Elem) Elem {
	b := f.B
	w0, carry := b.MulLoAdd(x.Lo, y.Lo, z.Lo, ir.Carry{})
	w1, carry := b.MulHiAdd(x.Lo, y.Lo, z.Hi, carry)
	w2, carry := b.MulLoAdd(x.Hi, y.Hi, ir.Word{}, carry)
	w3, _ := b.MulHiAdd(x.Hi, y.Hi, ir.Word{}, carry)
	var cross Sum96
	cross[0], cross[1] = x.Lo.MulWide(y.Hi)
	if x == y { // a square has the same cross term twice
		cross = f.Shl(cross, 1)
	} else {
		cross[0], carry = b.MulLoAdd(x.Hi, y.Lo, cross[0], ir.Carry{})
		cross[1], carry = b.MulHiAdd(x.Hi, y.Lo, cross[1], carry)
		cross[2], _ = b.AddCarry(ir.Word{}, ir.Word{}, carry)
	}
	upper := f.Add(Sum96{w1, w2, w3}, cross)
	w1, w2, w3 = upper[0], upper[1], upper[2]

	lo, borrow := b.SubBorrow(w3.Not(), w2, ir.Borrow{})
	hi, _ := b.SubBorrow(w2, ir.Word{}, borrow)
	lo, carry = b.AddCarry(lo, w0, ir.Carry{})
	hi, carry = b.AddCarry(hi, w1, carry)
	return f.wrap(Elem{lo, hi}, carry)
}

// Words returns the words of a reduced value.
func (Unreduced64) Words(x Elem) []ir.Word { return x.Words() }

// FromWords undoes Words.
func (Unreduced64) FromWords(words []ir.Word) Elem { return ElemOf(words) }

// SumWords returns the words of a sum.
func (Unreduced64) SumWords(x Sum96) []ir.Word { return x[:] }

// SumFromWords undoes SumWords.
func (Unreduced64) SumFromWords(words []ir.Word) Sum96 { return Sum96(words) }
