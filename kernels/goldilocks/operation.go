package goldilocks

import (
	"slices"

	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// operation is a way to make one Value of a run of rows x[0], x[1], ...
type operation uint8

const (
	adding      operation = iota // the sum of x[i]
	multiplying                  // the product of x[i]
	evaluating                   // the sum of x[i] z^i
	dotting                      // the sum of x[i] w[i]
)

// runs is an operation in one kernel.
type runs struct {
	Field
	op operation
}

func newRuns(b *ir.Builder, v variant) runs { return runs{NewField(b, v.degree()), v.operation()} }

// empty is the result for no rows.
func (f runs) empty() Value {
	if f.op == multiplying {
		return f.One()
	}
	return f.Zero()
}

// join returns the result for two runs together. To evaluate, it needs the power
// of z by which the far run lies beyond the near one.
func (f runs) join(near, far, power Value) Value {
	switch f.op {
	case multiplying:
		return f.Mul(near, far)
	case evaluating:
		return f.Add(near, f.Mul(far, power))
	}
	return f.Add(near, far)
}

// joinAll returns the result for xs and then last, each of which lies power beyond the one before.
func (f runs) joinAll(xs []Value, last, power Value) Value {
	for _, x := range slices.Backward(xs) {
		last = f.join(x, last, power)
	}
	return last
}

// gather joins the x of all threads, which all must reach it, and returns that in
// thread 0. The run of thread 2^k lies power(k) beyond that of thread 0.
func (f runs) gather(x Value, power func(k ir.Word) Value) Value {
	b := f.Base.B
	slots, levels := f.shared("gathered", b.Threads()), spec.Log(b.Threads())
	return f.iterate(ir.Const(1), ir.Const(levels+1), x, func(i ir.Word, x Value) Value {
		k := ir.Const(levels).Sub(i)
		half := ir.Const(1).ShlBy(k)
		b.If(b.Thread().ShrBy(k).Eq(ir.Const(1)), func() { Store(slots, b.Thread(), x) })
		b.Barrier()
		return f.when(b.Thread().Lt(half), x, func() Value { return f.join(x, Load(slots, b.Thread().Add(half), f.Degree), power(k)) })
	})
}
