package cpu

import (
	fr "github.com/consensys/gnark-crypto/field/goldilocks"
	"github.com/consensys/gnark-crypto/field/goldilocks/extensions"

	"github.com/starkgpu/starkgpu/field/cubic"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// degree returns the number of base elements in an element of v.
func degree(v engine.View) int { return v.ElementBytes() / fr.Bytes }

// Pointwise sets dst to a op b. b may be of the base field, and of one column.
func Pointwise(j *engine.Job, op spec.Operator, dst, a, b engine.View) {
	j.Host(func() {
		da, db := degree(a), degree(b)
		eachRun(dst.Rows(), dst.Cols(), func(col, lo, hi int) {
			run := func(v engine.View, d int) fr.Vector { return engine.Column[fr.Element](v, col)[lo*d : hi*d] }
			pointwise(op, run(dst, da), run(a, da), run(b, db), da, db)
		})
	})
}

// pointwise works on elements of degrees dx and dy, laid out as base elements.
func pointwise(op spec.Operator, z, x, y fr.Vector, dx, dy int) {
	switch {
	case dx != dy:
		withBase(op, z, x, y, dx)
	case op == spec.Add:
		z.Add(x, y)
	case op == spec.Sub:
		z.Sub(x, y)
	case dx == 1:
		z.Mul(x, y)
	case dx == 2:
		apply((*extensions.E2).Mul, z, x, y)
	default:
		apply((*cubic.E3).Mul, z, x, y)
	}
}

func apply[K any](op func(z, x, y *K) *K, z, x, y fr.Vector) {
	zs, xs, ys := engine.Cast[K](z), engine.Cast[K](x), engine.Cast[K](y)
	for i := range zs {
		op(&zs[i], &xs[i], &ys[i])
	}
}

// withBase multiplies every term of x by y, or adds y to its constant term.
func withBase(op spec.Operator, z, x, y fr.Vector, degree int) {
	if op != spec.Mul {
		copy(z, x)
	}
	for i := range y {
		switch at := i * degree; op {
		case spec.Add:
			z[at].Add(&z[at], &y[i])
		case spec.Sub:
			z[at].Sub(&z[at], &y[i])
		default:
			for k := at; k < at+degree; k++ {
				z[k].Mul(&x[k], &y[i])
			}
		}
	}
}
