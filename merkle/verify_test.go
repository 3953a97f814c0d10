package merkle_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/merkle"
)

// A claim is an opening of leaf 5 of 16 under a cap of two, made with no device.
type claim struct {
	merkle.Commitment
	merkle.Opening
	index int
}

func newClaim(h merkle.Hash) claim {
	o := merkle.Opening{Values: elements([]uint64{0, 1, 2, 3, 4, 0}), Path: []merkle.Digest{{1}, {2}, {3}}}
	return claim{merkle.Commitment{Hash: h, Leaves: 16, LeafSize: 6, Cap: []merkle.Digest{climb(h, 5, o), {4}}}, o, 5}
}

func (c claim) verify() error { return c.Verify(c.index, c.Opening) }

func TestVerifyRejects(t *testing.T) {
	for _, h := range allHashes {
		dt.Must(t, newClaim(h).verify())
		changes := []func(*claim){
			func(c *claim) { c.index ^= 1 },
			func(c *claim) { c.index ^= 8 },
			func(c *claim) { c.Values = c.Values[:5] }, // which an unpadded sponge might not notice
			func(c *claim) { c.Values = append(c.Values, field.Element{}) },
			func(c *claim) { c.Values[0] = field.Element{dt.P} },
			func(c *claim) { c.Path = c.Path[:2] },
			func(c *claim) { c.Path = append(c.Path, c.Cap[1]) },
			func(c *claim) { slices.Reverse(c.Path) },
			func(c *claim) { binary.LittleEndian.PutUint64(c.Path[1][8:], dt.P) }, // in place of 0
			func(c *claim) { c.Cap = nil },
			func(c *claim) { c.Cap = c.Cap[:1] },
			func(c *claim) { c.Cap = append(c.Cap, merkle.Digest{}) },
			func(c *claim) { c.Cap = make([]merkle.Digest, 32) },
		}
		for i := range 32 {
			changes = append(changes,
				func(c *claim) { c.Values[i%6].SetUint64(1 << (32 + i)) },
				func(c *claim) { c.Path[i%3][i] ^= 0x10 },
				func(c *claim) { c.Cap[0][i] ^= 1 })
		}
		for _, change := range changes {
			c := newClaim(h)
			change(&c)
			dt.Refused(t, c.verify(), merkle.ErrRejected, "merkle.Verify")
		}
	}
}

func TestVerifyRefuses(t *testing.T) {
	for phrase, change := range map[string]func(*claim){
		"Hash is 0":     func(c *claim) { c.Hash = 0 },
		"Leaves is 0":   func(c *claim) { c.Leaves = 0 },
		"Leaves is 24":  func(c *claim) { c.Leaves = 24 },
		"LeafSize is 0": func(c *claim) { c.LeafSize, c.Values = 0, nil },
		"index is -1":   func(c *claim) { c.index = -1 },
		"index is 21":   func(c *claim) { c.index += 16 },
	} {
		c := newClaim(merkle.Keccak256)
		change(&c)
		dt.Refused(t, c.verify(), device.ErrInvalid, "merkle.Verify", phrase)
	}
}
