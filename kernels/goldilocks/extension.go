package goldilocks

import (
	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels/limb"
)

// Value is an element of the base field, of E2 (x^2 = 7) or of E3 (x^3 = x + 1),
// by its length. The constant term comes first.
type Value []Elem

// Degree returns the length of the Values in a matrix.
func Degree(v engine.View) int { return v.ElementBytes() / 8 }

// scalar is a Value as a launch parameter, padded to whole vectors.
type scalar[W ir.Param] [4]Element[W]

func scalarOf[K arith.Value](x K) (s scalar[uint32]) {
	for k, term := range arith.Terms(&x) {
		s[k] = Param(term)
	}
	return s
}

// squaresOf fills list with x, x^2, x^4 and so on, and returns the next.
func squaresOf[K arith.Value](list []scalar[uint32], x K) K {
	for i := range list {
		list[i], x = scalarOf(x), arith.Mul(x, x)
	}
	return x
}

// variant holds what a kernel over Values is specialised on: an operation, and
// the degrees of its result and of an operand. One byte becomes an engine.Kernel
// with no allocation.
type variant uint8

func variantOf(op operation, degree, operandDegree int) variant {
	return variant(int(op)<<4 | degree<<2 | operandDegree)
}

func (v variant) operation() operation { return operation(v >> 4) }
func (v variant) degree() int          { return int(v >> 2 & 3) }
func (v variant) operandDegree() int   { return int(v & 3) }

// Elems is a buffer or an array whose items are Elems.
type Elems interface {
	LoadAt(i ir.Word, offset int) []ir.Word
	StoreAt(i ir.Word, offset int, words ...ir.Word)
}

// Load returns Value number i.
func Load(buffer Elems, i ir.Word, degree int) Value {
	x := make(Value, degree)
	for k := range x {
		x[k] = ElemOf(buffer.LoadAt(i.Mul(ir.Const(degree)), k))
	}
	return x
}

// Store sets Value number i.
func Store(buffer Elems, i ir.Word, x Value) {
	for k, e := range x {
		buffer.StoreAt(i.Mul(ir.Const(len(x))), k, e.Words()...)
	}
}

// Field is the arithmetic of Values of one degree in one kernel. The second
// operand of Add, Sub and Mul may also be of the base field.
type Field struct {
	Base   Base
	Degree int
}

// NewField returns the arithmetic of the given degree.
func NewField(b *ir.Builder, degree int) Field { return Field{Base{b}, degree} }

// Words returns the words of x, in their order in memory.
func (Field) Words(x Value) (words []ir.Word) {
	for _, e := range x {
		words = append(words, e.Words()...)
	}
	return words
}

// FromWords undoes Words.
func (Field) FromWords(words []ir.Word) Value {
	x := make(Value, len(words)/2)
	for k := range x {
		x[k] = ElemOf(words[2*k:])
	}
	return x
}

// Zero returns 0.
func (f Field) Zero() Value { return make(Value, f.Degree) }

// One returns 1.
func (f Field) One() Value { return append(Value{Constant(fr.One())}, f.Zero()[1:]...) }

// IsZero returns x == 0.
func (f Field) IsZero(x Value) ir.Bool {
	var set ir.Word
	for _, w := range f.Words(x) {
		set = set.Or(w)
	}
	return set.IsZero()
}

// Select returns yes if c holds and no otherwise, without a branch.
func (f Field) Select(c ir.Bool, yes, no Value) Value {
	return f.FromWords(c.SelectAll(f.Words(yes), f.Words(no)))
}

// when returns then() where c holds, and otherwise in the other threads.
func (f Field) when(c ir.Bool, otherwise Value, then func() Value) Value {
	return f.FromWords(f.Base.B.When(c, f.Words(otherwise), func() []ir.Word { return f.Words(then()) }))
}

// iterate is a device loop that replaces x by step(i, x), for i from lo up to hi.
func (f Field) iterate(lo, hi ir.Word, x Value, step func(i ir.Word, x Value) Value) Value {
	return f.FromWords(f.Base.B.Fold(lo, hi, f.Words(x), func(i ir.Word, state []ir.Word) []ir.Word {
		return f.Words(step(i, f.FromWords(state)))
	}))
}

// param returns the Value of a launch parameter.
func (f Field) param(s scalar[ir.Word]) Value { return s[:f.Degree] }

// shared declares workgroup memory of length Values.
func (f Field) shared(name string, length int) Elems {
	return f.Base.B.Shared(name, length*f.Degree, 2)
}

// Add returns x + y.
func (f Field) Add(x, y Value) Value { return termwise(x, y, f.Base.Add) }

// Sub returns x - y.
func (f Field) Sub(x, y Value) Value { return termwise(x, y, f.Base.Sub) }

func termwise(x, y Value, op func(x, y Elem) Elem) Value {
	z := append(Value(nil), x...)
	for k := range y {
		z[k] = op(x[k], y[k])
	}
	return z
}

// Mul returns x * y, by Karatsuba's method.
func (f Field) Mul(x, y Value) Value {
	add, sub, mul := f.Base.Add, f.Base.Sub, f.Base.Mul
	z := make(Value, len(x))
	for k := range z {
		z[k] = mul(x[k], y[k%len(y)])
	}
	// cross is x[i] y[j] + x[j] y[i].
	cross := func(i, j int) Elem { return sub(mul(add(x[i], x[j]), add(y[i], y[j])), add(z[i], z[j])) }
	switch len(y) {
	case 2:
		return Value{add(z[0], f.Base.timesSeven(z[1])), cross(0, 1)}
	case 3:
		cube := cross(1, 2) // the term in x^3 = x + 1; z[2] is the one in x^4 = x^2 + x
		return Value{add(z[0], cube), add(add(cross(0, 1), cube), z[2]), add(add(cross(0, 2), z[1]), z[2])}
	}
	return z
}

func (f Base) timesSeven(x Elem) Elem {
	if f.B.Target.WideMultiply {
		return f.Mul(x, Constant(fr.NewElement(7)))
	}
	return ElemOf(f.B.Call("times_seven", x.Words(), func(w []ir.Word) []ir.Word {
		limbs := Unpack(ElemOf(w))
		for k := range limbs {
			limbs[k] = limbs[k].Mul(limb.Const(7))
		}
		return limbs.Reduce().Words()
	}))
}
