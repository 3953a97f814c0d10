package goldilocks

import (
	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
)

// Value is an element of the base field, of E2 (x^2 = 7) or of E3 (x^3 = x + 1),
// by its length. The constant term comes first.
type Value []Elem

// Degree returns the length of the Values in a matrix.
func Degree(v engine.View) int { return v.ElementBytes() / 8 }

// Load returns Value number i of a buffer of Elems.
func Load(buffer *ir.Buffer, i ir.Word, degree int) Value {
	x := make(Value, degree)
	for k := range x {
		x[k] = ElemOf(buffer.LoadAt(i.Mul(ir.Const(degree)), k))
	}
	return x
}

// Store sets Value number i of a buffer of Elems.
func Store(buffer *ir.Buffer, i ir.Word, x Value) {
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
		return Value{add(z[0], mul(z[1], Constant(fr.NewElement(7)))), cross(0, 1)}
	case 3:
		cube := cross(1, 2) // the term in x^3 = x + 1; z[2] is the one in x^4 = x^2 + x
		return Value{add(z[0], cube), add(add(cross(0, 1), cube), z[2]), add(add(cross(0, 2), z[1]), z[2])}
	}
	return z
}
