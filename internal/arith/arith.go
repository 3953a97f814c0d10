// Package arith is host arithmetic that is generic over the three fields. It
// serves the CPU back end, and the plans that prepare constants for a GPU.
package arith

import (
	"unsafe"

	fr "github.com/consensys/gnark-crypto/field/goldilocks"
	"github.com/consensys/gnark-crypto/field/goldilocks/extensions"

	"github.com/starkgpu/starkgpu/field/cubic"
)

// Value is field.Value. Where a function has both K and T, T is K or the base field.
type Value interface {
	fr.Element | extensions.E2 | cubic.E3
}

// Degree returns the number of base elements in a K. It is a constant in each
// instance of a generic function, so a switch on it costs nothing.
func Degree[K Value]() int {
	var x K
	return int(unsafe.Sizeof(x)) / fr.Bytes
}

// Terms returns the base elements of *x, the constant term first.
func Terms[K Value](x *K) []fr.Element {
	return unsafe.Slice(as[fr.Element](x), unsafe.Sizeof(*x)/fr.Bytes)
}

func as[To, From any](x *From) *To { return (*To)(unsafe.Pointer(x)) }

// Lift returns x as a K.
func Lift[K, T Value](x T) (z K) {
	*as[T](&z) = x
	return z
}

// One returns 1.
func One[K Value]() K { return Lift[K](fr.One()) }

// Add returns x + y.
func Add[K, T Value](x K, y T) K {
	z := Terms(&x)
	for k, term := range Terms(&y) {
		z[k].Add(&z[k], &term)
	}
	return x
}

// Sub returns x - y.
func Sub[K, T Value](x K, y T) K {
	z := Terms(&x)
	for k, term := range Terms(&y) {
		z[k].Sub(&z[k], &term)
	}
	return x
}

// Mul returns x * y.
func Mul[K, T Value](x K, y T) K {
	switch Degree[T]() {
	case 1:
		z := Terms(&x)
		for k := range z {
			z[k].Mul(&z[k], as[fr.Element](&y))
		}
	case 2:
		z := as[extensions.E2](&x)
		z.Mul(z, as[extensions.E2](&y))
	default:
		z := as[cubic.E3](&x)
		z.Mul(z, as[cubic.E3](&y))
	}
	return x
}

// Inverse returns 1/x, or 0 if x is 0.
func Inverse[K Value](x K) (z K) {
	switch Degree[K]() {
	case 1:
		as[fr.Element](&z).Inverse(as[fr.Element](&x))
	case 2:
		as[extensions.E2](&z).Inverse(as[extensions.E2](&x))
	default:
		as[cubic.E3](&z).Inverse(as[cubic.E3](&x))
	}
	return z
}

// Pow returns x^n, for n >= 0.
func Pow[K Value](x K, n int) K {
	z := One[K]()
	for ; n > 0; n >>= 1 {
		if n&1 == 1 {
			z = Mul(z, x)
		}
		x = Mul(x, x)
	}
	return z
}
