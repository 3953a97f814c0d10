package synth

import (
	"context"

	"filippo.io/edwards25519"

	"github.com/starkgpu/starkgpu/internal/cpu/curve25519"
	"github.com/starkgpu/starkgpu/internal/monero/wire"
)

// Chain returns n transactions like those of [Source.Foreign], a hundred times as quickly. Their keys are
// valid and distinct: the multiples of one random point, moved by another.
func (s Source) Chain(kind wire.OutputKind, n, outputs int) []*Tx {
	points, keys := make([]*edwards25519.Point, n*(1+outputs)), make([]Key, n*(1+outputs))
	p, step := s.Point(), s.Point()
	for i := range points {
		p = new(edwards25519.Point).Add(p, step)
		points[i] = p
	}
	_ = curve25519.Backend{}.Encode(context.Background(), keys, points, false) // it fails only when cancelled

	txs := make([]*Tx, n)
	for i := range txs {
		own := keys[i*(1+outputs):]
		txs[i] = &Tx{KeyImage: s.Bytes(), Keys: own[:1:1], Outputs: make([]Output, outputs)}
		for j := range outputs {
			txs[i].Outputs[j] = Output{Kind: kind, Key: own[1+j], Commitment: s.Bytes(), Tag: s.Uint32N(1 << 24), Amount: s.Uint64()}
		}
	}
	return txs
}
