package field

import (
	"slices"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/internal/cpu"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels/goldilocks"
)

// Option changes what [PrefixSum] and [PrefixProduct] compute. The zero Option changes nothing.
type Option struct{ exclusive bool }

// Exclusive leaves src[i] out of dst[i], so that dst[0] is the empty sum 0 or the
// empty product 1. That is the form of a permutation argument's grand product.
func Exclusive() Option { return Option{exclusive: true} }

// PrefixSum sets dst[i] = src[0] + ... + src[i].
func PrefixSum[K Value](dst, src *buffer.Buffer[K], opts ...Option) error {
	return prefix("field.PrefixSum", spec.Add, dst, src, opts)
}

// PrefixProduct sets dst[i] = src[0] * ... * src[i].
func PrefixProduct[K Value](dst, src *buffer.Buffer[K], opts ...Option) error {
	return prefix("field.PrefixProduct", spec.Mul, dst, src, opts)
}

func prefix[K Value](op string, operator spec.Operator, dst, src *buffer.Buffer[K], opts []Option) error {
	z, x := (*engine.View)(dst), (*engine.View)(src)
	job, err := beginMap(op, z, x)
	if err != nil {
		return err
	}
	defer job.End()
	exclusive := slices.Contains(opts, Exclusive())
	return job.Run(
		func() { goldilocks.Prefix[K](job, operator, *z, *x, exclusive) },
		func() { cpu.Prefix[K](job, operator, *z, *x, exclusive) })
}
