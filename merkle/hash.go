// Package merkle commits to the rows of matrices where they lie, on a device.
//
// [Commit] builds a [Tree], of which only the root or cap and the openings cross
// to the host. A verifier checks those with a [Commitment], and needs no device.
// [Hash.Permute] and [Grind] serve the transcript.
//
// Leaves and nodes are hashed as in Plonky3; docs/merkle.md has the rules.
package merkle

import (
	"github.com/starkgpu/starkgpu/field"
	hosthashes "github.com/starkgpu/starkgpu/internal/cpu/hashes"
	"github.com/starkgpu/starkgpu/internal/fault"
	"github.com/starkgpu/starkgpu/internal/poseidon2"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// Hash names a hash function. The zero Hash is not one.
type Hash uint8

// Poseidon2, with Plonky3's parameters or HorizenLabs', has the S-box x^7, 8 full
// and 22 partial rounds, and a capacity of four elements. Keccak256 is Ethereum's, not SHA-3.
const (
	Plonky3Width8  = Hash(spec.Plonky3Width8)
	Plonky3Width12 = Hash(spec.Plonky3Width12)
	Plonky3Width16 = Hash(spec.Plonky3Width16)
	HorizenWidth8  = Hash(spec.HorizenWidth8)
	HorizenWidth12 = Hash(spec.HorizenWidth12)
	HorizenWidth16 = Hash(spec.HorizenWidth16)
	Keccak256      = Hash(spec.Keccak256)
)

// String returns the name of the constant.
func (h Hash) String() string { return spec.Hash(h).String() }

// Width returns the number of elements in Poseidon2's state, and 0 for any other hash.
func (h Hash) Width() int {
	if !spec.Hash(h).Poseidon2() {
		return 0
	}
	return spec.Hash(h).Width()
}

// Rate returns how many of those the sponge overwrites between permutations: all but four.
func (h Hash) Rate() int { return max(h.Width()-spec.DigestLanes, 0) }

// Permute applies Poseidon2 to a state of h.Width() elements, on the host.
func (h Hash) Permute(state []field.Element) error {
	values, err := h.stateValues("merkle.Permute", state)
	if err != nil {
		return err
	}
	poseidon2.For(spec.Hash(h)).Permute(values[:len(state)])
	for i := range state {
		state[i].SetUint64(values[i])
	}
	return nil
}

func (h Hash) stateValues(op string, state []field.Element) (values [poseidon2.MaxWidth]uint64, err error) {
	if h.Width() == 0 {
		return values, fault.Invalid(op, "the hash is %v, want one of the Poseidon2 constants", h)
	}
	if len(state) != h.Width() {
		return values, fault.Invalid(op, "state has %d elements, want the %d of %v", len(state), h.Width(), h)
	}
	for i := range state {
		values[i] = state[i].Uint64()
	}
	return values, nil
}

func (h Hash) check(op string) error {
	if !spec.Hash(h).Valid() {
		return fault.Invalid(op, "Hash is %d, want one of the package's constants", uint8(h))
	}
	return nil
}

// Digest is a hash value. Poseidon2's is the values of four elements, each below
// p and in eight bytes, least significant first.
type Digest [32]byte

// Elements returns the four elements of a Poseidon2 digest, for a transcript.
// Of any other digest it returns the four 64-bit words, modulo p.
func (d Digest) Elements() (elements [4]field.Element) {
	for i, lane := range hosthashes.Lanes(d) {
		elements[i].SetUint64(lane)
	}
	return elements
}
