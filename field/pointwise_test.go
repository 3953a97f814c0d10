package field_test

import (
	"fmt"
	"testing"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/internal/devicetest/model"
)

func TestPointwise(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		testPointwise[field.Element, field.Element](t, d)
		testPointwise[field.E2, field.E2](t, d)
		testPointwise[field.E3, field.E3](t, d)
		testPointwise[field.E2, field.Element](t, d)
		testPointwise[field.E3, field.Element](t, d)
	})
}

func testPointwise[K, T field.Value](t *testing.T, d *device.Device) {
	r := dt.Rand(t)
	for name, op := range map[string]struct {
		run   func(dst, a *buffer.Buffer[K], b *buffer.Buffer[T]) error
		model func(x, y K) K
	}{"Add": {field.Add[K, T], model.Add[K]}, "Sub": {field.Sub[K, T], model.Sub[K]}, "Mul": {field.Mul[K, T], model.Mul[K]}} {
		for _, shape := range [][3]int{{0, 1, 1}, {1, 1, 1}, {3, 700, 700}, {1023, 3, 1}, {1025, 2, 2}, {100003, 1, 1}} {
			a, b := dt.Matrix[K](r, shape[0], shape[1]), dt.Matrix[T](r, shape[0], shape[2])
			want := dt.Matrix[K](r, shape[0], shape[1])
			for col := range want {
				for row := range want[col] {
					want[col][row] = op.model(a[col][row], model.Lift[K](b[col%len(b)][row]))
				}
			}
			what := fmt.Sprintf("%s of %T and %T, %v", name, *new(K), *new(T), shape)
			dst, first, second := dt.Poisoned[K](t, d, shape[0], shape[1]), dt.Upload(t, d, a...), dt.Upload(t, d, b...)
			dt.Must(t, op.run(dst, first, second))
			dt.Holds(t, what, dst, want...)
			dt.Must(t, op.run(first, first, second))
			dt.Holds(t, what+" in place", first, want...)
		}
	}
}
