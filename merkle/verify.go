package merkle

import (
	"errors"
	"math/bits"
	"slices"

	hosthashes "github.com/starkgpu/starkgpu/internal/cpu/hashes"
	"github.com/starkgpu/starkgpu/internal/fault"
	"github.com/starkgpu/starkgpu/internal/poseidon2"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// ErrRejected is the error, for errors.Is, of an opening that does not belong to a commitment.
var ErrRejected = errors.New("opening rejected")

// Commitment is what a verifier knows of a tree.
//
// Take only Cap from a proof. The digests do not bind the shape, since the sponge
// has no padding and hashes leaves and nodes alike, so the rest must come from the statement.
type Commitment struct {
	Hash     Hash
	Leaves   int      // a power of two
	LeafSize int      // in base elements
	Cap      []Digest // a level of the tree: the root alone, unless CapHeight was set
	_        struct{}
}

// Verify returns nil if o is the leaf at index. It uses no device. A fault in o or
// in c.Cap gives [ErrRejected], and one in the index or the rest of c gives ErrInvalid.
func (c Commitment) Verify(index int, o Opening) error {
	const op = "merkle.Verify"
	if err := c.Hash.check(op); err != nil {
		return err
	}
	reject := func(format string, args ...any) error { return fault.New(op, ErrRejected, format, args...) }
	switch {
	case c.Leaves < 1 || bits.OnesCount(uint(c.Leaves)) != 1:
		return fault.Invalid(op, "Leaves is %d, want a power of two", c.Leaves)
	case c.LeafSize < 1:
		return fault.Invalid(op, "LeafSize is %d, want at least 1", c.LeafSize)
	case index < 0 || index >= c.Leaves:
		return fault.Invalid(op, "index is %d, want a leaf from 0 to %d", index, c.Leaves-1)
	case len(c.Cap) == 0 || c.Leaves%len(c.Cap) != 0:
		return reject("the cap has %d digests, want a power of two up to %d", len(c.Cap), c.Leaves)
	case len(o.Values) != c.LeafSize:
		return reject("the leaf has %d values, want %d", len(o.Values), c.LeafSize)
	case len(o.Path) != spec.Log(c.Leaves/len(c.Cap)):
		return reject("the path has %d digests, want %d", len(o.Path), spec.Log(c.Leaves/len(c.Cap)))
	}

	// Words from p up would be second spellings of the same opening.
	values := make([]uint64, len(o.Values))
	for i, x := range o.Values {
		if x[0] >= poseidon2.P {
			return reject("value %d holds the word %#x, want one below p", i, x[0])
		}
		values[i] = x.Uint64()
	}
	sponge := hosthashes.NewSponge(spec.Hash(c.Hash))
	node := sponge.Leaf(values)
	for level, sibling := range o.Path {
		if lanes := hosthashes.Lanes(sibling); c.Hash != Keccak256 && slices.Max(lanes[:]) >= poseidon2.P {
			return reject("digest %d of the path holds a value that is not below p", level)
		}
		if index>>level&1 == 0 {
			node = sponge.Node(node, sibling)
		} else {
			node = sponge.Node(sibling, node)
		}
	}
	if node != c.Cap[index>>len(o.Path)] {
		return reject("leaf %d and its path do not hash to the cap", index)
	}
	return nil
}
