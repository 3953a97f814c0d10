// Package carrot is the receiving side of Carrot, Monero's next addressing protocol, as of
// commit c7b6ee459f09ec00b444b565c122560bfc0bfda8 of monero-project/monero. It is not final.
package carrot

import (
	"encoding/binary"

	"filippo.io/edwards25519"

	"github.com/starkgpu/starkgpu/internal/monero"
)

// Key is an encoded point, a scalar or a secret.
type Key = monero.Key

// Label returns the bytes that start the message of the named hash.
func Label(name string) []byte {
	label := "Carrot " + name
	return append([]byte{byte(len(label))}, label...)
}

// Hash returns size bytes of the named hash. The key may be nil.
func Hash(size int, key *Key, name string, args ...[]byte) []byte {
	return monero.Blake2b(size, key, append([][]byte{Label(name)}, args...)...)
}

// Scalar returns 64 bytes of the named hash, modulo ℓ.
func Scalar(key *Key, name string, args ...[]byte) *edwards25519.Scalar {
	return monero.Reduce(Hash(64, key, name, args...))
}

// ViewKeys returns the incoming view key and the generate-address secret under a view-balance secret.
func ViewKeys(viewBalance *Key) (view, generateAddress Key) {
	return Key(Scalar(viewBalance, "incoming view key").Bytes()), Key(Hash(32, viewBalance, "generate-address secret"))
}

// SubaddressScalar returns the factor from the account's spend key to that of a subaddress other than (0, 0).
func SubaddressScalar(generateAddress, spendPublic, viewPublic *Key, major, minor uint32) *edwards25519.Scalar {
	index := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, major), minor)
	first := Key(Hash(32, generateAddress, "address index preimage 1", index))
	second := Key(Hash(32, &first, "address index preimage 2", index, spendPublic[:], viewPublic[:]))
	return Scalar(&second, "subaddress scalar", spendPublic[:])
}
