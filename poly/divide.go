package poly

import (
	"cmp"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/cpu"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/fault"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels"
	"github.com/starkgpu/starkgpu/kernels/goldilocks"
	"github.com/starkgpu/starkgpu/ntt"
)

// DivLinear gives (f(x) - f(z))/(x - z) with as many rows as f, the last one zero:
// dst[i] = coeffs[i+1] + coeffs[i+2] z + coeffs[i+3] z^2 + ...
func DivLinear[K, T field.Value](dst *buffer.Buffer[K], coeffs *buffer.Buffer[T], z K) error {
	const op = "poly.DivLinear"
	q, f := (*engine.View)(dst), (*engine.View)(coeffs)
	job, err := engine.Begin(op, engine.Dst("dst", q), engine.Src("coeffs", f))
	if err != nil {
		return err
	}
	defer job.End()
	if err := cmp.Or(arith.CheckType[K, T](op, "coeffs"), job.SameShape(*q, "coeffs", *f), arith.CheckReduced(op, "z", z)); err != nil {
		return err
	}
	return job.Run(func() { goldilocks.DivLinear(job, *q, *f, z) }, func() { cpu.DivLinear[K, T](job, *q, *f, z) })
}

// DivVanishing finds f = dst * (x^n - 1) + remainder, for any n > 0. dst has as
// many rows as f, the last n of them zero. remainder has n rows, or is nil if it is not wanted.
func DivVanishing[K field.Value](dst, remainder, coeffs *buffer.Buffer[K], n int) error {
	const op = "poly.DivVanishing"
	q, f := (*engine.View)(dst), (*engine.View)(coeffs)
	args := []engine.Arg{engine.Dst("dst", q), engine.Src("coeffs", f), engine.Dst("remainder", (*engine.View)(remainder))}
	var r engine.View
	if remainder == nil {
		args = args[:2]
	} else {
		r = engine.View(*remainder)
	}
	job, err := engine.Begin(op, args...)
	if err != nil {
		return err
	}
	defer job.End()
	if err := cmp.Or(job.SameShape(*q, "coeffs", *f), checkDegree(op, n), checkApart(op, *q, r)); err != nil {
		return err
	}
	if remainder != nil {
		if err := job.Shape("remainder", r, n, f.Cols()); err != nil {
			return err
		}
	}
	if n >= f.Rows() {
		allRemains := func(pad func(j *engine.Job, dst, src engine.View)) {
			if remainder != nil {
				pad(job, r, *f)
			}
			pad(job, *q, engine.View{})
		}
		return job.Run(func() { allRemains(kernels.Copy) }, func() { allRemains(cpu.Copy) })
	}
	return job.Run(func() { goldilocks.DivVanishing(job, *q, r, *f, n) }, func() { cpu.DivVanishing(job, *q, r, *f, n) })
}

// DivVanishingValues sets dst[i] = values[i] / (x[i]^n - 1), where x[i] are the
// points of a domain and n > 0. A domain that holds a root of x^n - 1 is an
// error, so it has to be a coset.
func DivVanishingValues[K field.Value](dst, values *buffer.Buffer[K], on ntt.Domain, n int) error {
	const op = "poly.DivVanishingValues"
	q, f := (*engine.View)(dst), (*engine.View)(values)
	job, err := engine.Begin(op, engine.Dst("dst", q), engine.Src("values", f))
	if err != nil {
		return err
	}
	defer job.End()
	domain, err := checkDomain(op, on)
	if err := cmp.Or(err, job.SameShape(*q, "values", *f), job.PowerOfTwo("values", *f), checkDegree(op, n)); err != nil {
		return err
	}
	v := domain.Vanishing(spec.Log(f.Rows()), n)
	if v.HasRoot() && f.Rows() > 0 {
		return fault.Invalid(op, "x^%d - 1 is zero at a point of the domain with the shift %d, want a coset that has none, as with the shift 7", n, domain.Shift.Uint64())
	}
	return job.Run(func() { goldilocks.DivVanishingValues(job, *q, *f, v) }, func() { cpu.DivVanishingValues[K](job, *q, *f, v) })
}

func checkDegree(op string, n int) error {
	if n < 1 {
		return fault.Invalid(op, "n is %d, want at least 1", n)
	}
	return nil
}

func checkApart(op string, dst, remainder engine.View) error {
	if dst.Same(remainder) && !dst.Empty() {
		return fault.Invalid(op, "dst and remainder are the same elements, want disjoint ones")
	}
	return nil
}
