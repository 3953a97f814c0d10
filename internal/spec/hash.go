package spec

import "fmt"

// Hash is a hash of field elements: Poseidon2 with one of two sets of parameters, or Keccak-256.
type Hash uint8

// The hashes. Package merkle exports these numbers.
const (
	Plonky3Width8 Hash = 1 + iota
	Plonky3Width12
	Plonky3Width16
	HorizenWidth8
	HorizenWidth12
	HorizenWidth16
	Keccak256
)

// DigestLanes is the length of every digest, in 64-bit lanes.
const DigestLanes = 4

// Valid reports whether h is one of the constants.
func (h Hash) Valid() bool { return Plonky3Width8 <= h && h <= Keccak256 }

// Poseidon2 reports whether h is an instance of that permutation.
func (h Hash) Poseidon2() bool { return h.Valid() && h != Keccak256 }

// Horizen reports whether h is Poseidon2 with HorizenLabs' matrices.
func (h Hash) Horizen() bool { return h.Poseidon2() && h >= HorizenWidth8 }

// Width returns the number of 64-bit lanes in the state.
func (h Hash) Width() int {
	if h == Keccak256 {
		return 25
	}
	return 8 + 4*(int(h-1)%3)
}

// Rate returns the number of lanes that the sponge takes in between permutations.
func (h Hash) Rate() int {
	if h == Keccak256 {
		return 17
	}
	return h.Width() - DigestLanes
}

// NodeRate is Rate, raised where need be so that two digests take one permutation.
func (h Hash) NodeRate() int { return max(h.Rate(), 2*DigestLanes) }

func (h Hash) String() string {
	switch {
	case h == Keccak256:
		return "Keccak256"
	case h.Horizen():
		return fmt.Sprint("HorizenWidth", h.Width())
	case h.Valid():
		return fmt.Sprint("Plonky3Width", h.Width())
	}
	return fmt.Sprintf("Hash(%d)", uint8(h))
}

// Puzzle asks for a nonce that, put in a lane of a Poseidon2 state, makes the
// permutation end the rate's last lane in so many zero bits.
type Puzzle struct {
	Hash       Hash
	State      [16]uint64 // values, not Montgomery words
	Lane, Bits int
}

// Unsolved is what a search of some nonces gives when none of them solves a Puzzle.
const Unsolved = 1<<32 - 1

// Pick is one block of rows to gather: the first row, and the lane of the destination that it starts at.
type Pick struct{ Row, To uint32 }
