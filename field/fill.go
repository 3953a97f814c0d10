package field

import (
	"cmp"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/cpu"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/kernels/goldilocks"
)

// Fill sets dst[i] = k.
func Fill[K Value](dst *buffer.Buffer[K], k K) error {
	const op = "field.Fill"
	z := (*engine.View)(dst)
	job, err := engine.Begin(op, engine.Dst("dst", z))
	if err != nil {
		return err
	}
	defer job.End()
	if err := arith.CheckReduced(op, "k", k); err != nil {
		return err
	}
	return job.Run(func() { goldilocks.Fill(job, *z, k) }, func() { cpu.Fill(job, *z, k) })
}

// Powers sets dst[i] = first * ratio^i, where 0^0 = 1.
func Powers[K Value](dst *buffer.Buffer[K], first, ratio K) error {
	const op = "field.Powers"
	z := (*engine.View)(dst)
	job, err := engine.Begin(op, engine.Dst("dst", z))
	if err != nil {
		return err
	}
	defer job.End()
	if err := cmp.Or(arith.CheckReduced(op, "first", first), arith.CheckReduced(op, "ratio", ratio)); err != nil {
		return err
	}
	return job.Run(func() { goldilocks.Powers(job, *z, first, ratio) }, func() { cpu.Powers(job, *z, first, ratio) })
}
