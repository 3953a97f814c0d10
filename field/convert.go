package field

import (
	"cmp"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/cpu"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/fault"
	"github.com/starkgpu/starkgpu/kernels/goldilocks"
)

// FromUint64 sets dst[i] = src[i] mod p, for any words. To convert in place, let
// src be a view of dst from [buffer.As].
func FromUint64(dst *buffer.Buffer[Element], src *buffer.Buffer[uint64]) error {
	// A word w, read as an Element, stands for w / 2^64.
	const twoTo64 = 1<<32 - 1
	return scale("field.FromUint64", (*engine.View)(dst), (*engine.View)(src), NewElement(twoTo64))
}

// ToUint64 sets dst[i] to the integer below p that src[i] stands for.
func ToUint64(dst *buffer.Buffer[uint64], src *buffer.Buffer[Element]) error {
	return scale("field.ToUint64", (*engine.View)(dst), (*engine.View)(src), Element{1})
}

// Lift sets dst[i] = src[i] + 0 x + ..., the same number in an extension.
func Lift[K Value](dst *buffer.Buffer[K], src *buffer.Buffer[Element]) error {
	z, x := (*engine.View)(dst), (*engine.View)(src)
	job, err := beginMap("field.Lift", z, x)
	if err != nil {
		return err
	}
	defer job.End()
	return job.Run(func() { goldilocks.Join(job, *z, *x) }, func() { cpu.Join(job, *z, *x) })
}

// Split sets column d*c + k of dst to the terms in x^k of column c of src, where
// d is the degree of K: 1, 2 or 3.
func Split[K Value](dst *buffer.Buffer[Element], src *buffer.Buffer[K]) error {
	const op = "field.Split"
	z, x := (*engine.View)(dst), (*engine.View)(src)
	job, err := engine.Begin(op, engine.Dst("dst", z), engine.Src("src", x))
	if err != nil {
		return err
	}
	defer job.End()
	if err := cmp.Or(job.SameRows(*z, "src", *x), checkTerms[K](op, "dst", z.Cols(), "src", x.Cols())); err != nil {
		return err
	}
	return job.Run(func() { goldilocks.Split(job, *z, *x) }, func() { cpu.Split(job, *z, *x) })
}

// Join undoes [Split]: column c of dst is the sum of x^k times column d*c + k of src.
func Join[K Value](dst *buffer.Buffer[K], src *buffer.Buffer[Element]) error {
	const op = "field.Join"
	z, x := (*engine.View)(dst), (*engine.View)(src)
	job, err := engine.Begin(op, engine.Dst("dst", z), engine.Src("src", x))
	if err != nil {
		return err
	}
	defer job.End()
	if err := cmp.Or(job.SameRows(*z, "src", *x), checkTerms[K](op, "src", x.Cols(), "dst", z.Cols())); err != nil {
		return err
	}
	return job.Run(func() { goldilocks.Join(job, *z, *x) }, func() { cpu.Join(job, *z, *x) })
}

func checkTerms[K Value](op, terms string, termCols int, values string, valueCols int) error {
	if d := arith.Degree[K](); termCols != d*valueCols {
		return fault.Invalid(op, "%s has %d columns, want %d for each of %s's %d", terms, termCols, d, values, valueCols)
	}
	return nil
}
