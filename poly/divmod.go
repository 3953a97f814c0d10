package poly

import (
	"cmp"
	"context"
	"slices"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/internal/cpu"
	"github.com/starkgpu/starkgpu/internal/division"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/fault"
	"github.com/starkgpu/starkgpu/kernels"
	"github.com/starkgpu/starkgpu/kernels/goldilocks"
)

// DivMod finds a = dst * b + remainder, with the remainder of lower degree than b.
// b has a's columns, or one that is used for each. It may have leading zeros, but a
// column of nothing else is an error.
//
// For b of degree d, dst needs a.Rows() - d rows, and remainder the smaller of d
// and a.Rows(). Further rows become zero, so a.Rows() and b.Rows() - 1 always do.
//
// DivMod waits for the device, to learn d, and then queues the division. By
// Newton's iteration, that is the work of a few products of a's length.
func DivMod[K field.Value](ctx context.Context, dst, remainder, a, b *buffer.Buffer[K]) error {
	const op = "poly.DivMod"
	q, r, x, y := (*engine.View)(dst), (*engine.View)(remainder), (*engine.View)(a), (*engine.View)(b)
	job, err := engine.Begin(op, engine.Dst("dst", q), engine.Dst("remainder", r), engine.Src("a", x), engine.Src("b", y))
	if err != nil {
		return err
	}
	defer job.End()
	job.SetContext(ctx)
	if err := cmp.Or(job.SameCols(*q, "a", *x), job.SameCols(*q, "remainder", *r), job.OperandCols(*q, "b", *y), checkApart(op, *q, *r)); err != nil {
		return err
	}
	if q.Cols() == 0 {
		return nil
	}
	lengths, err := trueLengths[K](ctx, op, *y)
	if err != nil {
		return err
	}
	switch least, most := slices.Min(lengths)-1, slices.Max(lengths)-1; {
	case least < 0:
		return fault.Invalid(op, "column %d of b is the zero polynomial, want a divisor that is not", slices.Index(lengths, 0))
	case q.Rows() < x.Rows()-least:
		return fault.Invalid(op, "dst has %d rows, want at least %d for a of %d and b of degree %d", q.Rows(), x.Rows()-least, x.Rows(), least)
	case r.Rows() < min(most, x.Rows()):
		return fault.Invalid(op, "remainder has %d rows, want at least %d for a of %d and b of degree %d", r.Rows(), min(most, x.Rows()), x.Rows(), most)
	}
	return job.Run(func() {
		division.DivMod(job, division.Backend{
			PolyMul: goldilocks.PolyMul, Pointwise: goldilocks.Pointwise, Copy: kernels.Copy, Reverse: goldilocks.Reverse, BatchInvert: goldilocks.BatchInvert,
		}, *q, *r, *x, *y, lengths)
	}, func() {
		division.DivMod(job, division.Backend{
			PolyMul: cpu.PolyMul, Pointwise: cpu.Pointwise, Copy: cpu.Copy, Reverse: cpu.Reverse[K], BatchInvert: cpu.BatchInvert[K],
		}, *q, *r, *x, *y, lengths)
	})
}

// trueLengths returns the rows of each column of b without its leading zeros.
func trueLengths[K field.Value](ctx context.Context, op string, b engine.View) ([]int, error) {
	lengths, zeros := make([]int, b.Cols()), make([]uint32, b.Cols())
	if b.Empty() {
		return lengths, nil
	}
	counts, err := b.Device().NewMatrix(ctx, op, b.Cols(), 1, 4, false)
	if err != nil {
		return nil, err
	}
	defer counts.Close()
	job, err := engine.Begin(op, engine.Dst("the degrees", &counts), engine.Src("b", &b))
	if err != nil {
		return nil, err
	}
	defer job.End()
	job.SetContext(ctx)
	if err := job.Run(func() { goldilocks.LeadingZeros(job, counts, b) }, func() { cpu.LeadingZeros[K](job, counts, b) }); err != nil {
		return nil, err
	}
	if err := engine.ReadColumns(ctx, op, counts, zeros); err != nil {
		return nil, err
	}
	for col := range lengths {
		lengths[col] = b.Rows() - int(zeros[col])
	}
	return lengths, nil
}
