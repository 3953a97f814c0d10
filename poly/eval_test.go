package poly_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/internal/devicetest/model"
	"github.com/starkgpu/starkgpu/ntt"
	"github.com/starkgpu/starkgpu/poly"
)

type (
	base = field.Element
	e2   = field.E2
	e3   = field.E3
)

// domainNumber goes through both orders, both families of roots, and subgroups and cosets.
func domainNumber(r *rand.Rand, i int) (on ntt.Domain) {
	on.BitReversed = i%2 == 1
	if i%3 != 0 {
		on.Shift = dt.NonZero[base](r, 1)[0]
	}
	if i%4 >= 2 {
		on.Root = ntt.Plonky2Root()
	}
	return on
}

func valuesAt[K, T field.Value](polynomials [][]T, points []K) [][]K {
	return dt.Tabulate(len(points), len(polynomials), func(row, col int) K { return model.Eval(polynomials[col], points[row]) })
}

func TestEval(t *testing.T) {
	dt.EachOf(t, testEval[base, base], testEval[e2, e2], testEval[e3, e3], testEval[e2, base], testEval[e3, base])
}

func testEval[K, T field.Value](t *testing.T, d *device.Device) {
	r := dt.Rand(t)
	check := func(s dt.Shape, points []K) {
		f, dst := dt.Matrix[T](r, s.Rows, s.Cols), dt.Blank[K](t, d, len(points), s.Cols)
		want := valuesAt(f, points)
		dt.Must(t, poly.Eval(dst.Buffer, dt.Frame(t, d, s.Rows, f...).Buffer, points))
		clear(points) // which the call has copied
		dst.Holds(t, "Eval of "+s.String(), want...)
	}
	for i, s := range dt.Shapes[T](d, 256, 2048, 16384) {
		check(s, dt.NonZero[K](r, 1+i%4))
	}
	if dt.Cramped(d) {
		if len(model.Terms(*new(K)))-len(model.Terms(*new(T))) == 2 {
			check(dt.Shape{Rows: 3, Cols: 1}, dt.Random[K](r, 2500)) // whose powers take two tables
		}
		return
	}
	check(dt.Shape{Rows: 5, Cols: 2}, nil)
	check(dt.Shape{Rows: 20000, Cols: 1}, []K{*new(K), model.One[K]()})
	if dt.Hardware(d) {
		check(dt.Shape{Rows: 16411, Cols: 2}, dt.Random[K](r, 1009))
	}
	f, points := dt.Matrix[K](r, 7, 3), dt.Random[K](r, 7)
	dt.CheckMap(t, d, "Eval", 7, f, valuesAt(f, points), func(dst, f *buffer.Buffer[K]) error { return poly.Eval(dst, f, points) })
}

func TestEvalValues(t *testing.T) {
	dt.EachOf(t, testEvalValues[base, base], testEvalValues[e2, e2], testEvalValues[e3, e3], testEvalValues[e2, base], testEvalValues[e3, base])
}

func testEvalValues[K, T field.Value](t *testing.T, d *device.Device) {
	r := dt.Rand(t)
	check := func(s dt.Shape, on ntt.Domain, others int) {
		f, points := dt.Matrix[T](r, s.Rows, s.Cols), dt.Random[K](r, others)
		for _, row := range []int{s.Rows - 1, r.IntN(s.Rows)} {
			x, err := on.Point(s.Rows, row)
			dt.Must(t, err)
			points = slices.Insert(points, r.IntN(len(points)), model.Lift[K](x))
		}
		dst, want := dt.Blank[K](t, d, len(points), s.Cols), valuesAt(f, points)
		dt.Must(t, poly.EvalValues(dst.Buffer, dt.Frame(t, d, s.Rows, model.ColumnValues(f, s.Rows, on)...).Buffer, on, points))
		clear(points) // which the call has copied
		dst.Holds(t, fmt.Sprintf("EvalValues of %v on %+v", s, on), want...)
	}
	if dt.Cramped(d) {
		// The weights of all points do not fit a column, nor for base values those of one.
		check(dt.Shape{Rows: 1 << 18 / []int{1, 2, 2}[len(model.Terms(*new(T)))-1], Cols: 1}, domainNumber(r, 7), 1)
		return
	}
	for i, rows := range []int{1, 2, 4, 8, 32, 256, 512, 2048, 8192, 32768} {
		check(dt.Shape{Rows: rows, Cols: 1 + i%3}, domainNumber(r, i), 2)
	}
	check(dt.Shape{Rows: 16, Cols: 1}, domainNumber(r, 1), 300)
	if dt.Hardware(d) {
		check(dt.Shape{Rows: 4096, Cols: 2}, domainNumber(r, 2), 2000)
	}

	dst := dt.Blank[K](t, d, 1, 1)
	dt.Must(t, poly.EvalValues(dst.Buffer, dt.Blank[T](t, d, 0, 1).Buffer, ntt.Domain{}, dt.Random[K](r, 1)))
	dst.Holds(t, "EvalValues of no values", make([]K, 1))

	f, points, on := dt.Matrix[K](r, 4, 2), append(dt.Random[K](r, 3), *new(K)), domainNumber(r, 5)
	dt.CheckMap(t, d, "EvalValues", 4, model.ColumnValues(f, 4, on), valuesAt(f, points), func(dst, values *buffer.Buffer[K]) error {
		return poly.EvalValues(dst, values, on, points)
	})
}

func TestLongPolynomials(t *testing.T) {
	dt.EachOf(t, testLong[base, base], testLong[e3, base])
}

func testLong[K, T field.Value](t *testing.T, d *device.Device) {
	r, rows := dt.Rand(t), dt.LongRows[K](t, d)
	f, z := slices.Repeat(dt.Random[T](r, 10007), rows/10007+1)[:rows], dt.NonZero[K](r, 1)
	src, dst := dt.Upload(t, d, f), dt.Poisoned[K](t, d, rows, 1)
	quotient := linearQuotient(f, z[0])
	dt.Must(t, poly.DivLinear(dst, src, z[0]))
	dt.Holds(t, "DivLinear", dst, quotient)

	dst = dst.Slice(0, 1)
	dt.Must(t, poly.Eval(dst, src, z))
	dt.Holds(t, "Eval", dst, []K{model.Add(model.Mul(quotient[0], z[0]), model.Lift[K](f[0]))})

	on, upper := domainNumber(r, 1), src.Slice(1, rows)
	dt.Must(t, ntt.Forward(upper, upper, on))
	dt.Must(t, poly.EvalValues(dst, upper, on, z))
	dt.Holds(t, "EvalValues", dst, quotient[:1])
}
