package browsertest

import (
	"testing"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/expr"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/kernels/goldilocks"
	"github.com/starkgpu/starkgpu/ntt"
	"github.com/starkgpu/starkgpu/poly"
)

var coset = ntt.Domain{Shift: field.NewElement(7)}

func TestBase(t *testing.T)      { testField[field.Element](t) }
func TestQuadratic(t *testing.T) { testField[field.E2](t) }
func TestCubic(t *testing.T)     { testField[field.E3](t) }

func testField[K field.Value](t *testing.T) {
	for _, group := range []struct {
		name  string
		calls func(*trial)
	}{
		{"vectors", vectors[K]}, {"sums", sums[K]}, {"transforms", transforms[K]}, {"divisions", divisions[K]},
		{"with itself", mixed[K, K]}, {"with the base field", mixed[K, field.Element]},
	} {
		t.Run(group.name, func(t *testing.T) { compare(t, group.calls) })
	}
}

// rows is prime, and takes every kernel more than one workgroup.
const rows = 8209

func vectors[K field.Value](t *trial) {
	v := random[K](t, rows, 2)
	wrote(t, "BatchInvert in place", v, field.BatchInvert(v, v))
	wrote(t, "Neg in place", v, field.Neg(v, v))
	terms := poisoned[field.Element](t, rows, 2*len(engine.Cast[field.Element](make([]K, 1))))
	wrote(t, "Split", terms, field.Split(terms, v))
	wrote(t, "Powers", v, field.Powers(v, scalar[K](t), scalar[K](t)))
	wrote(t, "Join", v, field.Join(v, terms))
	wrote(t, "Lift", v, field.Lift(v, terms.Columns(0, 2)))
	wrote(t, "Fill", v, field.Fill(v, scalar[K](t)))
}

func sums[K field.Value](t *trial) {
	v, total := random[K](t, rows, 2), poisoned[K](t, 1, 2)
	wrote(t, "Sum", total, field.Sum(total, v))
	wrote(t, "PrefixSum in place", v, field.PrefixSum(v, v))
	dt.Must(t, field.Powers(v, scalar[K](t), scalar[K](t))) // a zero would hide the products after it
	wrote(t, "PrefixProduct in place", v, field.PrefixProduct(v, v, field.Exclusive()))
}

// mixed makes the calls that take operands of two fields.
func mixed[K, T field.Value](t *trial) {
	dst, a, b := poisoned[K](t, rows, 2), random[K](t, rows, 2), random[T](t, rows, 2)
	wrote(t, "Add", dst, field.Add(dst, a, b))
	wrote(t, "Sub", dst, field.Sub(dst, a, b.Columns(1, 2)))
	wrote(t, "Mul", dst, field.Mul(dst, a, b))
	wrote(t, "Scale", dst, field.Scale(dst, a, scalar[T](t)))
	wrote(t, "WeightedSum", dst, field.WeightedSum(dst.Columns(0, 1), b, dt.Random[K](t.r, 2)))
	wrote(t, "DivLinear", dst, poly.DivLinear(dst, b, scalar[K](t)))
	few, points := poisoned[K](t, 3, 2), dt.Random[K](t.r, 3)
	wrote(t, "Dot", few, field.Dot(few.Slice(0, 1), a, b))
	wrote(t, "Eval", few, poly.Eval(few, b, points))
	wrote(t, "EvalValues", few, poly.EvalValues(few, b.Slice(0, 8192), coset, points))
}

func transforms[K field.Value](t *trial) {
	for _, n := range []int{8, 8192} {
		reversed := ntt.Domain{Root: ntt.Plonky2Root(), Shift: coset.Shift, BitReversed: true}
		v, long, short := random[K](t, n, 2), poisoned[K](t, 2*n, 2), poisoned[K](t, n/4, 2)
		wrote(t, "Forward in place", v, ntt.Forward(v, v, ntt.Domain{}))
		wrote(t, "Inverse in place", v, ntt.Inverse(v, v, reversed))
		wrote(t, "BitReverse in place", v, ntt.BitReverse(v, v))
		wrote(t, "Extend", long, ntt.Extend(long, v, ntt.Domain{}, reversed))
		wrote(t, "Mul", long, poly.Mul(long.Slice(0, 2*n-1), v, random[K](t, n, 1)))
		wrote(t, "Fold", short, poly.Fold(short, v, reversed, scalar[K](t)))
	}
}

func divisions[K field.Value](t *trial) {
	const n = 1024
	a, quotient, remainder := random[K](t, n, 2), poisoned[K](t, n, 2), poisoned[K](t, 99, 2)
	wrote(t, "DivMod", quotient, poly.DivMod(t.Context(), quotient, remainder, a, random[K](t, 100, 2)))
	wrote(t, "DivMod's remainder", remainder, nil)
	wrote(t, "DivVanishing", quotient, poly.DivVanishing(quotient, remainder.Slice(0, 5), a, 5))
	wrote(t, "DivVanishing's remainder", remainder, nil)
	wrote(t, "DivVanishingValues", quotient, poly.DivVanishingValues(quotient, a, coset, 256))
}

func TestWords(t *testing.T) {
	compare(t, func(t *trial) {
		v := random[field.Element](t, rows, 2)
		words, err := buffer.As[uint64](v)
		dt.Must(t, err)
		wrote(t, "FromUint64 in place", v, field.FromUint64(v, words))
		wrote(t, "ToUint64 in place", words, field.ToUint64(words, v))
	})
}

func TestExpressions(t *testing.T) {
	m, k := expr.NewMatrix[field.Element]("m"), expr.NewParam[field.E2]("k")
	fused := m.At(0, 1).Mul(m.At(1, 0)).Add(k.Expr()).Sub(expr.X())
	interpreted := fused
	for i := range 300 {
		interpreted = interpreted.Mul(m.At(i%2, i)).Add(fused)
	}
	compare(t, func(t *trial) {
		dst, src := poisoned[field.E2](t, 512, 1), random[field.Element](t, 512, 2)
		for _, e := range []expr.Expr{fused, interpreted} {
			program, err := expr.Compile[field.E2](e)
			dt.Must(t, err)
			wrote(t, "Eval", dst, program.Eval(dst, coset, m.Bind(src), k.Bind(scalar[field.E2](t))))
		}
	})
}

// TestMultiplicationRate covers the one kernel that only the benchmarks launch.
func TestMultiplicationRate(t *testing.T) {
	x, y := field.NewElement(3), field.NewElement(5)
	b := dt.Upload(t, gpu, []field.Element{x})
	v := (*engine.View)(b)
	job, err := engine.Begin("multiplying", engine.Dst("v", v))
	dt.Must(t, err)
	defer job.End()
	dt.Must(t, job.Run(func() { goldilocks.RepeatedMul(job, *v, goldilocks.Param(y), 2) }, nil))
	for range 2 * goldilocks.MulsPerRound {
		x, y = *new(field.Element).Mul(&x, &y), x
	}
	dt.Holds(t, "RepeatedMul", b, []field.Element{x})
}
