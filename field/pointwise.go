package field

import (
	"cmp"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/cpu"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels/goldilocks"
)

// Add sets dst[i] = a[i] + b[i]. b has a's shape, or one column that is used for each of a's.
func Add[K, T Value](dst, a *buffer.Buffer[K], b *buffer.Buffer[T]) error {
	return pointwise("field.Add", spec.Add, dst, a, b)
}

// Sub sets dst[i] = a[i] - b[i], with shapes as for [Add].
func Sub[K, T Value](dst, a *buffer.Buffer[K], b *buffer.Buffer[T]) error {
	return pointwise("field.Sub", spec.Sub, dst, a, b)
}

// Mul sets dst[i] = a[i] * b[i], with shapes as for [Add].
func Mul[K, T Value](dst, a *buffer.Buffer[K], b *buffer.Buffer[T]) error {
	return pointwise("field.Mul", spec.Mul, dst, a, b)
}

func pointwise[K, T Value](op string, operator spec.Operator, dst, a *buffer.Buffer[K], b *buffer.Buffer[T]) error {
	z, x, y := (*engine.View)(dst), (*engine.View)(a), (*engine.View)(b)
	job, err := engine.Begin(op, engine.Dst("dst", z), engine.Src("a", x), engine.Src("b", y))
	if err != nil {
		return err
	}
	defer job.End()
	if err := cmp.Or(arith.CheckType[K, T](op, "b"), job.SameShape(*z, "a", *x), job.SameRows(*z, "b", *y), job.OperandCols(*z, "b", *y)); err != nil {
		return err
	}
	return job.Run(
		func() { goldilocks.Pointwise(job, operator, *z, *x, *y) },
		func() { cpu.Pointwise(job, operator, *z, *x, *y) })
}

// Scale sets dst[i] = src[i] * k.
func Scale[K, T Value](dst, src *buffer.Buffer[K], k T) error {
	const op = "field.Scale"
	if err := cmp.Or(arith.CheckType[K, T](op, "k"), arith.CheckReduced(op, "k", k)); err != nil {
		return err
	}
	return scale(op, (*engine.View)(dst), (*engine.View)(src), k)
}

// Neg sets dst[i] = -src[i].
func Neg[K Value](dst, src *buffer.Buffer[K]) error {
	return scale("field.Neg", (*engine.View)(dst), (*engine.View)(src), arith.Sub(Element{}, NewElement(1)))
}

func scale[T Value](op string, dst, src *engine.View, k T) error {
	job, err := beginMap(op, dst, src)
	if err != nil {
		return err
	}
	defer job.End()
	return job.Run(func() { goldilocks.Scale(job, *dst, *src, k) }, func() { cpu.Scale(job, *dst, *src, k) })
}

// BatchInvert sets dst[i] = 1 / src[i], or 0 where src[i] is 0. By Montgomery's
// trick, an element costs about three multiplications.
func BatchInvert[K Value](dst, src *buffer.Buffer[K]) error {
	z, x := (*engine.View)(dst), (*engine.View)(src)
	job, err := beginMap("field.BatchInvert", z, x)
	if err != nil {
		return err
	}
	defer job.End()
	return job.Run(func() { goldilocks.BatchInvert(job, *z, *x) }, func() { cpu.BatchInvert[K](job, *z, *x) })
}

// beginMap begins an operation whose dst has the shape of its src.
func beginMap(op string, dst, src *engine.View) (*engine.Job, error) {
	job, err := engine.Begin(op, engine.Dst("dst", dst), engine.Src("src", src))
	if err != nil {
		return nil, err
	}
	if err := job.SameShape(*dst, "src", *src); err != nil {
		job.End()
		return nil, err
	}
	return job, nil
}
