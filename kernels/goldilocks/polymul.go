package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/product"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels"
)

// CyclicMul sets dst to the first coefficients of a * b modulo x^n - 1. n is a
// power of two that a column can hold, and no view has more rows or none. b may
// have one column, and dst may be a or b.
func CyclicMul(j *engine.Job, dst, a, b engine.View, n int) {
	domain := spec.Subgroup(true)
	inverse := newTransform(j, domain.Inverse(n, false), dst, n, n)
	product.Cyclic(j, dst, a, b, n,
		func(values, coefficients engine.View) { Transform(j, values, coefficients, domain.Forward(false)) },
		func(dst, x, y engine.View) {
			if Degree(dst) > 1 {
				// A pass sees one term of an extension element, so it cannot multiply two.
				Pointwise(j, spec.Mul, x, x, y)
				y = engine.View{}
			}
			inverse.run(j, dst, x, x, y)
		})
}

// PolyMul sets dst to a * b, cut short or padded with zeros to dst's rows. b may
// have one column, and dst may be a or b.
func PolyMul(j *engine.Job, dst, a, b engine.View) {
	product.Mul(j, product.Backend{CyclicMul: CyclicMul, Pointwise: Pointwise, Copy: kernels.Copy}, dst, a, b)
}
