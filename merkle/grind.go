package merkle

import (
	"context"

	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	hosthashes "github.com/starkgpu/starkgpu/internal/cpu/hashes"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/fault"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels/hashes"
)

// maxGrindBits is about a quarter of an hour on the fastest cards.
const maxGrindBits = 40

// Grind finds a proof of work. It returns the smallest nonce for which
//
//	state[lane] = field.NewElement(nonce)
//	h.Permute(state)
//
// would leave in state[h.Rate()-1] a value whose low bits are zero, as Plonky3's
// duplex challenger asks. That takes about 2^bits permutations, and bits is at
// most 40. h is a Poseidon2 hash, and state is not changed.
func Grind(ctx context.Context, d *device.Device, h Hash, state []field.Element, lane, bits int) (uint64, error) {
	const op = "merkle.Grind"
	values, err := h.stateValues(op, state)
	switch {
	case err != nil:
		return 0, err
	case lane < 0 || lane >= len(state):
		return 0, fault.Invalid(op, "lane is %d, want one from 0 to %d", lane, len(state)-1)
	case bits < 0 || bits > maxGrindBits:
		return 0, fault.Invalid(op, "bits is %d, want 0 to %d", bits, maxGrindBits)
	}
	least, err := (*engine.Device)(d).NewMatrix(ctx, op, 1, 1, 4, false)
	if err != nil {
		return 0, err
	}
	defer least.Close()

	// A batch is short enough to cancel, and likely to hold a solution.
	puzzle, batch := spec.Puzzle{Hash: spec.Hash(h), State: values, Lane: lane, Bits: bits}, 1<<min(bits+1, 23)
	if info := least.Device().Info(); info.Host || info.Software {
		batch = 1 << min(bits, 14)
	}
	for first := uint64(0); ; first += uint64(batch) {
		if err := queueSearch(ctx, op, least, puzzle, first, batch); err != nil {
			return 0, err
		}
		var found [1]uint32
		if err := engine.ReadColumns(ctx, op, least, found[:]); err != nil {
			return 0, err
		}
		if found[0] != spec.Unsolved {
			return first + uint64(found[0]), nil
		}
	}
}

func queueSearch(ctx context.Context, op string, least engine.View, puzzle spec.Puzzle, first uint64, count int) error {
	job, err := engine.Begin(op, engine.Dst("the result", &least))
	if err != nil {
		return err
	}
	defer job.End()
	job.SetContext(ctx)
	return job.Run(
		func() { hashes.Grind(job, least, puzzle, first, count) },
		func() { hosthashes.Grind(job, least, puzzle, first, count) })
}
