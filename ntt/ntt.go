// Package ntt moves polynomials between their coefficients and their values on a
// [Domain], by the number-theoretic transform.
//
// Each column of a buffer is a polynomial, over the base field or an extension.
// dst has src's columns, and may be the very same elements. Working in place
// with both sides in one order, both natural or both reversed, takes scratch of
// up to 256 MiB or one column, or else one pass more.
package ntt

import (
	"cmp"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/internal/cpu"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/fault"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels"
	"github.com/starkgpu/starkgpu/kernels/goldilocks"
)

// Option changes a transform. The zero Option changes nothing.
type Option struct{ reversedCoefficients bool }

// ReversedCoefficients says that the coefficients are bit-reversed over their own
// length, a power of two. It has no effect on [Extend], whose caller sees none.
func ReversedCoefficients() Option { return Option{reversedCoefficients: true} }

func reversedCoefficients(opts []Option) (reversed bool) {
	for _, o := range opts {
		reversed = reversed || o.reversedCoefficients
	}
	return reversed
}

// Forward evaluates the coefficients in src, padded with zeros to dst.Rows(), a power of two:
//
//	dst[k] = sum over i of src[i] * on.Point(dst.Rows(), k)^i
func Forward[K field.Value](dst, src *buffer.Buffer[K], on Domain, opts ...Option) error {
	const op = "ntt.Forward"
	job, z, x, err := begin(op, dst, src)
	if err != nil {
		return err
	}
	defer job.End()
	domain, err := on.check(op, "on")
	reversed := reversedCoefficients(opts)
	if err == nil && reversed {
		err = job.PowerOfTwo("src, whose coefficients are reversed,", x)
	}
	if err := cmp.Or(checkShapes(op, job, z, x), err); err != nil {
		return err
	}
	return transform(job, z, x, domain.Forward(reversed))
}

// Inverse undoes [Forward]: it sets dst to the coefficients of the polynomials that
// have the values in src. Their rows are equal, and a power of two.
func Inverse[K field.Value](dst, src *buffer.Buffer[K], on Domain, opts ...Option) error {
	const op = "ntt.Inverse"
	job, z, x, err := begin(op, dst, src)
	if err != nil {
		return err
	}
	defer job.End()
	domain, err := on.check(op, "on")
	if err := cmp.Or(job.SameShape(z, "src", x), job.PowerOfTwo("dst", z), err); err != nil {
		return err
	}
	return transform(job, z, x, domain.Inverse(z.Rows(), reversedCoefficients(opts)))
}

// Extend takes values on one domain to values on another that is at least as
// large. It is [Inverse] and then [Forward], with scratch of up to 256 MiB or one
// column of src.
func Extend[K field.Value](dst, src *buffer.Buffer[K], from, to Domain, opts ...Option) error { //nolint:revive // no option applies yet
	const op = "ntt.Extend"
	job, z, x, err := begin(op, dst, src)
	if err != nil {
		return err
	}
	defer job.End()
	small, fromErr := from.check(op, "from")
	large, toErr := to.check(op, "to")
	if err := cmp.Or(checkShapes(op, job, z, x), job.PowerOfTwo("src", x), fromErr, toErr); err != nil {
		return err
	}
	return job.Run(func() { goldilocks.Extend(job, z, x, small, large) }, func() { cpu.Extend(job, z, x, small, large) })
}

// BitReverse sets row i of dst to the row of src whose number is i with its bits
// reversed. They have one shape, with a power of two of rows.
func BitReverse[T any](dst, src *buffer.Buffer[T]) error {
	job, z, x, err := begin("ntt.BitReverse", dst, src)
	if err != nil {
		return err
	}
	defer job.End()
	if err := cmp.Or(job.SameShape(z, "src", x), job.PowerOfTwo("dst", z)); err != nil {
		return err
	}
	return job.Run(func() { kernels.BitReverse(job, z, x) }, func() { cpu.BitReverse(job, z, x) })
}

func begin[T any](op string, dst, src *buffer.Buffer[T]) (job *engine.Job, z, x engine.View, err error) {
	job, err = engine.Begin(op, engine.Dst("dst", (*engine.View)(dst)), engine.Src("src", (*engine.View)(src)))
	if err != nil {
		return nil, z, x, err
	}
	return job, engine.View(*dst), engine.View(*src), nil
}

func checkShapes(op string, job *engine.Job, dst, src engine.View) error {
	if src.Rows() > dst.Rows() {
		return fault.Invalid(op, "src has %d rows, want at most dst's %d", src.Rows(), dst.Rows())
	}
	return cmp.Or(job.PowerOfTwo("dst", dst), job.SameCols(dst, "src", src))
}

func transform(job *engine.Job, dst, src engine.View, t spec.Transform) error {
	return job.Run(func() { goldilocks.Transform(job, dst, src, t) }, func() { cpu.Transform(job, dst, src, t) })
}
