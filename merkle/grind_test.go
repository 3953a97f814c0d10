package merkle_test

import (
	"context"
	"runtime"
	"slices"
	"testing"

	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/merkle"
)

func solves(h merkle.Hash, state []field.Element, lane, bits int, nonce uint64) bool {
	state = slices.Clone(state)
	state[lane].SetUint64(nonce)
	return permuted(h, state)[h.Width()-5].Uint64()%(1<<bits) == 0
}

// About one search in three goes past its first batch.
func TestGrindFindsTheSmallestNonce(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		r, hashes := dt.Rand(t), allHashes[:6]
		if d.Info().Backend != "cpu" { // each is a kernel to compile
			hashes = []merkle.Hash{merkle.Plonky3Width8, merkle.Plonky3Width12, merkle.HorizenWidth16}
		}
		for _, h := range hashes {
			for lane := range h.Width() {
				state, bits := dt.Random[field.Element](r, h.Width()), lane%12
				before, want := slices.Clone(state), uint64(0)
				for !solves(h, state, lane, bits, want) {
					want++
				}
				got, err := merkle.Grind(t.Context(), d, h, state, lane, bits)
				dt.Must(t, err)
				if got != want || !slices.Equal(state, before) {
					t.Fatalf("%v, lane %d, %d bits: the nonce is %d and the state %x, want %d and %x", h, lane, bits, got, state, want, before)
				}
			}
		}
	})
}

func TestGrindManyBatches(t *testing.T) {
	const h, bits = merkle.Plonky3Width8, 26
	state := elements([]uint64{1, 2, 3, 4, 5, 6, 7, 8})
	var nonces []uint64
	dt.Each(t, func(t *testing.T, d *device.Device) {
		if !dt.Hardware(d) {
			t.Skip("TestGrindFindsTheSmallestNonce is its twin")
		}
		nonce, err := merkle.Grind(t.Context(), d, h, state, 2, bits)
		dt.Must(t, err)
		if nonces = append(nonces, nonce); !solves(h, state, 2, bits, nonce) || nonce != nonces[0] {
			t.Errorf("the nonces are %d, want one solution", nonces)
		}
	})
}

func TestGrindCanBeCancelled(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		before := d.Memory().InUse
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			for d.Memory().InUse == before && ctx.Err() == nil { // until the search has begun
				runtime.Gosched()
			}
			cancel()
		}()
		_, err := merkle.Grind(ctx, d, merkle.Plonky3Width8, make([]field.Element, 8), 0, 40)
		dt.Refused(t, err, context.Canceled)
		dt.Must(t, d.Sync(t.Context()))
	})
}
