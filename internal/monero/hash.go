package monero

import (
	"encoding"
	"fmt"

	"filippo.io/edwards25519"
	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/sha3"
)

// Keccak returns K of the parts joined.
func Keccak(parts ...[]byte) (digest Key) {
	h := sha3.NewLegacyKeccak256()
	for _, part := range parts {
		h.Write(part)
	}
	h.Sum(digest[:0])
	return digest
}

// HashToScalar returns Hs of the parts joined.
func HashToScalar(parts ...[]byte) *edwards25519.Scalar {
	digest := Keccak(parts...)
	return Reduce(digest[:])
}

// Reduce returns an integer of at most 64 bytes, modulo ℓ.
func Reduce(integer []byte) *edwards25519.Scalar {
	var wide [64]byte
	copy(wide[:], integer)
	return must(edwards25519.NewScalar().SetUniformBytes(wide[:]))
}

// Personalisation is what Monero writes in BLAKE2b's parameter block.
const Personalisation = "Monero"

// Blake2b returns size bytes of Monero's BLAKE2b of the parts joined. The key may be nil.
//
// The blake2b package has no personalisation, and cannot save a keyed state. Both
// only change the initial state words, so they are set in the saved form of an
// unkeyed hash: a 3-byte magic, then the eight words, most significant byte first.
func Blake2b(size int, key *Key, parts ...[]byte) []byte {
	h := must(blake2b.New(size, nil))
	state := must(h.(encoding.BinaryMarshaler).MarshalBinary())
	setParameter := func(offset int, value byte) { state[3+(offset^7)] ^= value }
	for i := range len(Personalisation) {
		setParameter(48+i, Personalisation[i])
	}
	if key != nil {
		setParameter(1, byte(len(key)))
	}
	h = must(h, h.(encoding.BinaryUnmarshaler).UnmarshalBinary(state))
	if key != nil {
		var padding [blake2b.BlockSize - len(key)]byte
		h.Write(key[:])
		h.Write(padding[:])
	}
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}

// must unwraps a call whose arguments are right by construction.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("monero: %w", err))
	}
	return value
}
