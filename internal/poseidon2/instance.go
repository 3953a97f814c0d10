// Package poseidon2 derives the parameters of the Poseidon2 permutations over
// Goldilocks, and computes them on the host. Its numbers are plain values, never
// Montgomery words.
package poseidon2

import (
	"sync"

	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/spec"
)

// P is the order of the field.
const P = 1<<64 - 1<<32 + 1

// Every instance has these rounds: half of the full ones, the partial ones, and the other half.
const (
	FullRounds    = 8
	PartialRounds = 22
)

// MaxWidth is the length of the longest state.
const MaxWidth = 16

// Instance is one permutation.
type Instance struct {
	spec.Hash
	// Constants has one for each lane of each full round, and then one for each partial round.
	Constants []uint64
	// Diagonal is d in a partial round's y[i] = d[i] x[i] + sum(x).
	Diagonal []uint64
}

var instances [spec.HorizenWidth16 + 1]struct {
	once sync.Once
	Instance
}

// For returns the instance of a hash for which Poseidon2 holds.
func For(h spec.Hash) *Instance {
	cached := &instances[h]
	cached.once.Do(func() { cached.Instance = derive(h) })
	return &cached.Instance
}

func derive(h spec.Hash) Instance {
	width := h.Width()
	g := newGrain(width)
	first, partial, last := g.elements(FullRounds/2*width), g.elements(PartialRounds), g.elements(FullRounds/2*width)
	in := Instance{Hash: h, Constants: append(append(first, last...), partial...)}
	if h.Horizen() {
		in.Diagonal = horizenDiagonal(g, width)
	} else {
		in.Diagonal = plonky3Diagonal(width)
	}
	return in
}

// horizenDiagonal goes on drawing from g. The first few candidates for the
// matrix's diagonal, which is d + 1, are not the published one and are passed over.
func horizenDiagonal(g *grain, width int) []uint64 {
	passedOver := map[int]int{8: 3, 12: 8, 16: 46}[width]
	d := g.elements((passedOver + 1) * width)[passedOver*width:]
	for i := range d {
		d[i]--
	}
	return d
}

func plonky3Diagonal(width int) (d []uint64) {
	type fraction struct{ numerator, halvings int64 }
	for _, f := range map[int][]fraction{
		8:  {{-2, 0}, {1, 0}, {2, 0}, {1, 1}, {3, 0}, {-1, 1}, {-3, 0}, {-4, 0}},
		12: {{-2, 0}, {1, 0}, {2, 0}, {1, 1}, {3, 0}, {4, 0}, {-1, 1}, {-3, 0}, {-4, 0}, {1, 2}, {-1, 2}, {1, 3}},
		16: {{-2, 0}, {1, 0}, {2, 0}, {1, 1}, {3, 0}, {4, 0}, {-1, 1}, {-3, 0}, {-4, 0}, {1, 3}, {1, 4}, {1, 5}, {-1, 3}, {-1, 4}, {-1, 5}, {1, 32}},
	}[width] {
		var x fr.Element
		x.SetInt64(f.numerator)
		for range f.halvings {
			x.Halve()
		}
		d = append(d, x.Uint64())
	}
	return d
}
