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
	"github.com/starkgpu/starkgpu/kernels/goldilocks"
	"github.com/starkgpu/starkgpu/ntt"
)

// Fold is the textbook FRI fold, of arity m = src.Rows()/dst.Rows(): 2, 4, 8 or
// 16. If src holds the values on a domain of
//
//	f(x) = f_0(x^m) + x f_1(x^m) + ... + x^(m-1) f_(m-1)(x^m),
//
// dst gets those of f_0 + challenge f_1 + ... + challenge^(m-1) f_(m-1), on the
// domain with the shift on.Shift^m and the same root and order.
func Fold[K field.Value](dst, src *buffer.Buffer[K], on ntt.Domain, challenge K) error {
	const op = "poly.Fold"
	z, f := (*engine.View)(dst), (*engine.View)(src)
	job, err := engine.Begin(op, engine.Dst("dst", z), engine.Src("src", f))
	if err != nil {
		return err
	}
	defer job.End()
	domain, err := checkDomain(op, on)
	if err := cmp.Or(err, job.PowerOfTwo("src", *f), job.SameCols(*z, "src", *f), arith.CheckReduced(op, "challenge", challenge)); err != nil {
		return err
	}
	for bits := 1; bits <= spec.MaxFoldBits; bits++ {
		if z.Rows()<<bits == f.Rows() {
			fold := spec.NewFold(domain, bits, challenge)
			return job.Run(func() { goldilocks.Fold(job, *z, *f, fold) }, func() { cpu.Fold(job, *z, *f, fold) })
		}
	}
	return fault.Invalid(op, "src has %d rows, want 2, 4, 8 or 16 times dst's %d", f.Rows(), z.Rows())
}
