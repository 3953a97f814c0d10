package circuit

import (
	"cmp"
	"slices"

	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// A wire carries one base element in each row. The zero wire is the constant 0.
type wire struct {
	kind  wireKind
	index int32
}

type wireKind uint8

const (
	fromScalar wireKind = iota
	fromLoad
	fromGate
)

var zero, one = wire{fromScalar, 0}, wire{fromScalar, 1}

func (x wire) compare(y wire) int {
	return cmp.Or(cmp.Compare(x.kind, y.kind), cmp.Compare(x.index, y.index))
}

type gate struct {
	operator spec.Operator
	x, y     wire
}

type load struct {
	Place
	stride int
	reach  Reach
}

// Value is an element of the base field, of E2 or of E3, by its length. The constant term comes first.
type Value []wire

// Builder records a circuit, in the order of evaluation. Whatever is asked for twice is shared.
type Builder struct {
	gates    []gate
	loads    []load
	scalars  scalarCircuit
	periodic []fr.Element

	gateWires     map[gate]wire
	loadWires     map[load]wire
	constantWires map[fr.Element]wire
	periodicStart map[string]int
}

// NewBuilder returns an empty circuit.
func NewBuilder() *Builder {
	return &Builder{
		scalars:       scalarCircuit{initial: []fr.Element{{}, fr.One()}},
		gateWires:     map[gate]wire{},
		loadWires:     map[load]wire{},
		constantWires: map[fr.Element]wire{{}: zero, fr.One(): one},
		periodicStart: map[string]int{},
	}
}

// Size is the number of loads, constants and operations so far, in the base field.
func (b *Builder) Size() int { return len(b.gates) + len(b.loads) + len(b.scalars.initial) }

func shared[K comparable, V any](known map[K]V, key K, create func() V) V {
	v, ok := known[key]
	if !ok {
		v = create()
		known[key] = v
	}
	return v
}

func (b *Builder) scalar(x fr.Element) wire {
	b.scalars.initial = append(b.scalars.initial, x)
	return wire{fromScalar, int32(len(b.scalars.initial) - 1)}
}

// Constant returns the value with these terms.
func (b *Builder) Constant(terms ...fr.Element) (v Value) {
	for _, x := range terms {
		v = append(v, shared(b.constantWires, x, func() wire { return b.scalar(x) }))
	}
	return v
}

// Param returns a new parameter. They are numbered from 0.
func (b *Builder) Param(degree int) Value {
	v, places := make(Value, degree), make([]int, degree)
	for k := range v {
		v[k] = b.scalar(fr.Element{})
		places[k] = int(v[k].index)
	}
	b.scalars.params = append(b.scalars.params, places)
	return v
}

// row returns degree adjacent base elements of each row, from first on.
func (b *Builder) row(first Place, degree int, reach Reach) Value {
	v := make(Value, degree)
	for k := range v {
		v[k] = b.load(load{Place{first.Matrix, first.Column, first.Term + k}, degree, reach})
	}
	return v
}

func (b *Builder) load(l load) wire {
	return shared(b.loadWires, l, func() wire {
		b.loads = append(b.loads, l)
		return wire{fromLoad, int32(len(b.loads) - 1)}
	})
}

// Cell returns a column of an input, offset points further on. Inputs are numbered from 0.
func (b *Builder) Cell(input, column, degree, offset int) Value {
	reach := Reach{Shifted, offset}
	if offset == 0 {
		reach.Access = Same
	}
	return b.row(Place{Matrix: FirstInput + input, Column: column}, degree, reach)
}

// Periodic returns the column that repeats the values with these terms.
func (b *Builder) Periodic(terms []fr.Element, degree int) Value {
	start := shared(b.periodicStart, string(engine.Cast[byte](terms)), func() int {
		b.periodic = append(b.periodic, terms...)
		return len(b.periodic) - len(terms)
	})
	return b.row(Place{Matrix: periodicValues, Term: start}, degree, Reach{Cyclic, len(terms) / degree})
}

// Point returns the row's point of the domain, as the product of its two factors.
func (b *Builder) Point() Value {
	fine := b.load(load{Place{Matrix: pointFactors}, 2, Reach{Access: Cyclic}})
	coarse := b.load(load{Place{Matrix: pointFactors, Term: 1}, 2, Reach{Access: Coarse}})
	return Value{b.gate(spec.Mul, fine, coarse)}
}

func (b *Builder) gate(operator spec.Operator, x, y wire) wire {
	neutral := zero
	if operator == spec.Mul {
		neutral = one
	}
	switch commutes := operator != spec.Sub; {
	case y == neutral:
		return x
	case x == neutral && commutes:
		return y
	case x.compare(y) < 0 && commutes:
		x, y = y, x
	}
	g := gate{operator, x, y}
	return shared(b.gateWires, g, func() wire {
		if x.kind != fromScalar || y.kind != fromScalar {
			b.gates = append(b.gates, g)
			return wire{fromGate, int32(len(b.gates) - 1)}
		}
		z := b.scalar(fr.Element{})
		b.scalars.steps = append(b.scalars.steps, scalarStep{operator, int(z.index), int(x.index), int(y.index)})
		return z
	})
}

// term returns term k of v, as an element of any extension.
func (v Value) term(k int) wire {
	if k < len(v) {
		return v[k]
	}
	return zero
}

// Apply returns x op y. They are of one field, or one of them is of the base field.
func (b *Builder) Apply(operator spec.Operator, x, y Value) Value {
	if operator == spec.Mul {
		return b.mul(x, y)
	}
	z := make(Value, max(len(x), len(y)))
	for k := range z {
		z[k] = b.gate(operator, x.term(k), y.term(k))
	}
	return z
}

// mul returns the sum of x[i] * (y t^i), where t generates the extension. Those
// are multiply-adds, and if y is the same in every row then so is each y t^i.
func (b *Builder) mul(x, y Value) Value {
	// One order for x y and y x: the longer is y, or else the one that ends in a scalar.
	if cmp.Or(cmp.Compare(len(y), len(x)), x[len(x)-1].compare(y[len(y)-1]), slices.CompareFunc(x, y, wire.compare)) < 0 {
		x, y = y, x
	}
	z := make(Value, len(y))
	for i := range x {
		if i > 0 {
			y = b.timesGenerator(y)
		}
		for k := range z {
			z[k] = b.gate(spec.Add, z[k], b.gate(spec.Mul, x[i], y[k]))
		}
	}
	return z
}

// timesGenerator returns y t, with t^2 = 7 or t^3 = t + 1.
func (b *Builder) timesGenerator(y Value) Value {
	if len(y) == 2 {
		return Value{b.gate(spec.Mul, y[1], b.Constant(fr.NewElement(7))[0]), y[0]}
	}
	return Value{y[2], b.gate(spec.Add, y[0], y[2]), y[1]}
}
