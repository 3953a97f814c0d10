// Package expr evaluates an expression in every row of some matrices, in one pass:
// the constraints of an AIR, the terms of a lookup argument, a DEEP quotient.
//
// Build an [Expr] from the cells of a [Matrix], from a [Param], [Const], [Periodic]
// and [X]; [Compile] one or several of them once; and call [Program.Eval] with what
// the matrices and parameters stand for in each proof.
//
// Common subexpressions are computed once, and whatever is the same in every row,
// such as a power of a challenge, once a call.
package expr

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// Expr has a value in each row, in the base field or in an extension. The base
// field mixes with either extension. The zero Expr is the constant 0.
//
// An Expr never changes, and can be shared between goroutines and programs. A
// mistake in building one is reported by [Compile].
type Expr struct{ n *node }

type node struct {
	kind   kind
	degree int
	// depth is 0 for what is the same in every row, and otherwise more than that of either operand.
	depth int

	operator       spec.Operator
	x, y           *node
	variable       *variable
	column, offset int
	terms          []field.Element // of a constant, or of each periodic value in turn
	mistake        string
}

type kind uint8

const (
	constant kind = iota
	parameter
	cell
	periodic
	point
	operation
	mistake
)

func mistaken(format string, args ...any) Expr {
	return Expr{&node{kind: mistake, mistake: fmt.Sprintf(format, args...)}}
}

func (e Expr) node() *node {
	if e.n == nil {
		return Const(field.Element{}).n
	}
	return e.n
}

func termsOf[K field.Value](values ...K) []field.Element { return engine.Cast[field.Element](values) }

func degreeOf[K field.Value]() int { return len(termsOf(*new(K))) }

var fieldNames = [...]string{1: "Element", 2: "E2", 3: "E3"}

// checkTerms says what is wrong with elements that were not made by arithmetic, or returns "".
func checkTerms(terms []field.Element) string {
	const p = 1<<64 - 1<<32 + 1
	for _, x := range terms {
		if x[0] >= p {
			return fmt.Sprintf("holds the word %#x, want one below p; make elements with field.NewElement", x[0])
		}
	}
	return ""
}

// Const returns the same value in every row.
func Const[K field.Value](value K) Expr {
	terms := termsOf(value)
	if wrong := checkTerms(terms); wrong != "" {
		return mistaken("a constant %s", wrong)
	}
	return Expr{&node{kind: constant, degree: len(terms), terms: terms}}
}

// Periodic returns values[i mod len(values)] at the point of natural index i,
// whatever the order of the rows. The period must divide the number of rows. The
// values are copied.
func Periodic[K field.Value](values ...K) Expr {
	if len(values) == 0 {
		return mistaken("a periodic column has no values, want at least 1")
	}
	terms := termsOf(values...)
	if wrong := checkTerms(terms); wrong != "" {
		return mistaken("a periodic column %s", wrong)
	}
	return Expr{&node{kind: periodic, degree: degreeOf[K](), depth: 1, terms: slices.Clone(terms)}}
}

// X returns the point of the domain that the row stands for. The number of rows
// must then be a power of two.
func X() Expr { return Expr{&node{kind: point, degree: 1, depth: 1}} }

// Add returns e + other.
func (e Expr) Add(other Expr) Expr { return apply(spec.Add, e.node(), other.node()) }

// Sub returns e - other.
func (e Expr) Sub(other Expr) Expr { return apply(spec.Sub, e.node(), other.node()) }

// Mul returns e * other.
func (e Expr) Mul(other Expr) Expr { return apply(spec.Mul, e.node(), other.node()) }

// Neg returns -e.
func (e Expr) Neg() Expr { return Expr{}.Sub(e) }

// Pow returns e^n, for n >= 0, by at most 2 log n multiplications. 0^0 is 1.
func (e Expr) Pow(n int) Expr {
	switch {
	case e.node().kind == mistake:
		return e
	case n < 0:
		return mistaken("an exponent is %d, want at least 0; invert with field.BatchInvert", n)
	case n == 0:
		return Const(field.NewElement(1))
	}
	power := e
	for bit := bits.Len(uint(n)) - 2; bit >= 0; bit-- {
		if power = power.Mul(power); n>>bit&1 == 1 {
			power = power.Mul(e)
		}
	}
	return power
}

func apply(operator spec.Operator, x, y *node) Expr {
	switch {
	case x.kind == mistake:
		return Expr{x}
	case y.kind == mistake:
		return Expr{y}
	case x.degree != y.degree && min(x.degree, y.degree) > 1:
		return mistaken("an operation mixes %s with %s, want one extension", fieldNames[x.degree], fieldNames[y.degree])
	}
	n := &node{kind: operation, degree: max(x.degree, y.degree), depth: max(x.depth, y.depth), operator: operator, x: x, y: y}
	if n.depth > 0 {
		n.depth++
	}
	return Expr{n}
}
