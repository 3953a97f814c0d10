// Package hashes is the CPU back end's counterpart of kernels/hashes, and holds
// the sponge that verifiers use.
package hashes

import (
	"encoding/binary"
	"hash"

	"golang.org/x/crypto/sha3"

	"github.com/starkgpu/starkgpu/internal/poseidon2"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// Digest is four lanes, each least significant byte first.
type Digest = [8 * spec.DigestLanes]byte

// Lanes returns the lanes of a digest.
func Lanes(d Digest) (lanes [spec.DigestLanes]uint64) {
	for i := range lanes {
		lanes[i] = binary.LittleEndian.Uint64(d[8*i:])
	}
	return lanes
}

// Sponge hashes one message after another. It is for one goroutine.
type Sponge struct {
	hash   spec.Hash
	keccak hash.Hash
	bytes  []byte
}

// NewSponge returns a sponge for a valid hash.
func NewSponge(h spec.Hash) *Sponge {
	s := &Sponge{hash: h}
	if h == spec.Keccak256 {
		s.keccak = sha3.NewLegacyKeccak256()
	}
	return s
}

// Leaf hashes values that are below p.
func (s *Sponge) Leaf(values []uint64) Digest { return s.sum(values, s.hash.Rate()) }

// Node hashes two digests.
func (s *Sponge) Node(left, right Digest) Digest {
	l, r := Lanes(left), Lanes(right)
	return s.sum([]uint64{l[0], l[1], l[2], l[3], r[0], r[1], r[2], r[3]}, s.hash.NodeRate())
}

func (s *Sponge) sum(lanes []uint64, rate int) Digest {
	if s.keccak != nil {
		s.keccak.Reset()
		s.keccak.Write(s.encode(lanes))
		return Digest(s.keccak.Sum(s.bytes[:0]))
	}
	var state [poseidon2.MaxWidth]uint64
	for instance := poseidon2.For(s.hash); len(lanes) > 0; {
		lanes = lanes[copy(state[:rate], lanes):]
		instance.Permute(state[:s.hash.Width()])
	}
	return Digest(s.encode(state[:spec.DigestLanes]))
}

func (s *Sponge) encode(lanes []uint64) []byte {
	s.bytes = s.bytes[:0]
	for _, lane := range lanes {
		s.bytes = binary.LittleEndian.AppendUint64(s.bytes, lane)
	}
	return s.bytes
}
