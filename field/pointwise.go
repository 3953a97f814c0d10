package field

import (
	"cmp"
	"reflect"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/internal/cpu"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/fault"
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
	if y.ElementBytes() != x.ElementBytes() && goldilocks.Degree(*y) != 1 {
		return fault.Invalid(op, "b holds %s, want dst's %s or Element", reflect.TypeFor[T]().Name(), reflect.TypeFor[K]().Name())
	}
	if err := cmp.Or(job.SameShape(*z, "a", *x), job.SameRows(*z, "b", *y), job.OperandCols(*z, "b", *y)); err != nil {
		return err
	}
	return job.Run(
		func() { goldilocks.Pointwise(job, operator, *z, *x, *y) },
		func() { cpu.Pointwise(job, operator, *z, *x, *y) })
}
