package monero

import (
	"encoding/binary"

	"filippo.io/edwards25519"
)

// Prefixes of the hashes that the device computes too.
const (
	ViewTagPrefix    = "view_tag"
	SubaddressPrefix = "SubAddr\x00"
)

// SharedPoint returns 8·a·R. The factor 8 is not folded into a: modulo ℓ it would keep R's torsion.
func SharedPoint(a *edwards25519.Scalar, r *edwards25519.Point) *edwards25519.Point {
	p := new(edwards25519.Point).ScalarMult(a, r)
	return p.MultByCofactor(p)
}

// Derive returns D, the encoding of 8·a·R. A key that does not decode gives the identity.
func Derive(a *edwards25519.Scalar, txKey *Key) (d Key, decoded bool) {
	r, decoded := Decode(txKey)
	return Encode(SharedPoint(a, r)), decoded
}

// ViewTag returns the tag of the output at the given position.
func ViewTag(d *Key, index int) byte {
	return Keccak([]byte(ViewTagPrefix), d[:], binary.AppendUvarint(nil, uint64(index)))[0]
}

// OutputScalar returns s, for which the output key is the recipient's spend key plus s·G.
func OutputScalar(d *Key, index int) *edwards25519.Scalar {
	return HashToScalar(d[:], binary.AppendUvarint(nil, uint64(index)))
}

// SpendKey returns P − s·G: the spend key that output key P pays, if s is right.
func SpendKey(p *edwards25519.Point, s *edwards25519.Scalar) *edwards25519.Point {
	sG := new(edwards25519.Point).ScalarBaseMult(s)
	return sG.Subtract(p, sG)
}

// SubaddressKey returns the spend key of a subaddress other than (0, 0), given the main one.
func SubaddressKey(a *Key, main *edwards25519.Point, major, minor uint32) *edwards25519.Point {
	m := HashToScalar([]byte(SubaddressPrefix), a[:], binary.LittleEndian.AppendUint32(nil, major), binary.LittleEndian.AppendUint32(nil, minor))
	p := new(edwards25519.Point).ScalarBaseMult(m)
	return p.Add(p, main)
}

// CompactAmount decrypts or encrypts an amount of 8 bytes, and returns its commitment's mask.
func CompactAmount(s *edwards25519.Scalar, amount uint64) (uint64, *edwards25519.Scalar) {
	pad := Keccak([]byte("amount"), s.Bytes())
	return amount ^ binary.LittleEndian.Uint64(pad[:]), HashToScalar([]byte("commitment_mask"), s.Bytes())
}

// WideAmount decrypts the mask and amount, 32 bytes each, of the first RingCT types.
// An amount of 2^64 or more is refused.
func WideAmount(s *edwards25519.Scalar, encrypted *[64]byte) (amount uint64, mask *edwards25519.Scalar, ok bool) {
	pad := HashToScalar(s.Bytes())
	mask, wide := Reduce(encrypted[:32]), Reduce(encrypted[32:])
	plain := wide.Subtract(wide, HashToScalar(pad.Bytes())).Bytes()
	return binary.LittleEndian.Uint64(plain), mask.Subtract(mask, pad), [24]byte(plain[8:]) == [24]byte{}
}

// PaymentID decrypts or encrypts a short payment ID.
func PaymentID(d *Key, id [8]byte) [8]byte {
	pad := Keccak(d[:], []byte{0x8d})
	for i := range id {
		id[i] ^= pad[i]
	}
	return id
}
