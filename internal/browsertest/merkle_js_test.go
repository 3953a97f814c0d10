package browsertest

import (
	"testing"

	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/merkle"
)

func TestHashes(t *testing.T) {
	for _, h := range []merkle.Hash{
		merkle.Plonky3Width8, merkle.Plonky3Width12, merkle.Plonky3Width16,
		merkle.HorizenWidth8, merkle.HorizenWidth12, merkle.HorizenWidth16, merkle.Keccak256,
	} {
		t.Run(h.String(), func(t *testing.T) { compare(t, func(t *trial) { hashing(t, h) }) })
	}
}

func hashing(t *trial, h merkle.Hash) {
	tree, err := merkle.Commit(merkle.Config{Hash: h}, random[field.Element](t, 256, 20))
	dt.Must(t, err)
	defer tree.Close()
	root, err := tree.Root(t.Context())
	t.keep("Root", root, err)
	openings, err := tree.Open(t.Context(), 0, 77, 255)
	t.keep("Open", openings, err)
	if h != merkle.Keccak256 {
		nonce, err := merkle.Grind(t.Context(), t.d, h, dt.Random[field.Element](t.r, h.Width()), 1, 6)
		t.keep("Grind", nonce, err)
	}
}
