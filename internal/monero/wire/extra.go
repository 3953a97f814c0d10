package wire

import "github.com/starkgpu/starkgpu/internal/monero"

// Extra is what a wallet reads from a transaction's extra field.
type Extra struct {
	Keys           []monero.Key // every transaction key
	AdditionalKeys []byte       // the first list: 32 bytes for each output, though it may be short or long
	Nonce          []byte       // the first one
}

const (
	keyField         = 0x01
	nonceField       = 0x02
	mergeMiningField = 0x03
	additionalField  = 0x04
	minergateField   = 0xde

	maxNonceSize = 255
)

// EncryptedPaymentID returns the short payment ID, if there is one.
func (e *Extra) EncryptedPaymentID() (id [8]byte, ok bool) {
	if len(e.Nonce) != 1+len(id) || e.Nonce[0] != 1 {
		return id, false
	}
	return [8]byte(e.Nonce[1:]), true
}

// LongPaymentID returns the obsolete, unencrypted payment ID, or zero.
func (e *Extra) LongPaymentID() (id [32]byte) {
	if len(e.Nonce) != 1+len(id) || e.Nonce[0] != 0 {
		return id
	}
	return [32]byte(e.Nonce[1:])
}

// parse reads fields until one is unknown or malformed. Consensus does not check extra,
// so that is no error. Padding is treated alike, since nothing can follow it.
func (e *Extra) parse(data []byte) {
	r := reader{data: data}
	for r.left() > 0 {
		switch r.byte("a field") {
		case keyField:
			if key := r.bytes(32, "a key"); r.err == nil {
				e.Keys = append(e.Keys, monero.Key(key))
			}
		case nonceField:
			nonce := r.bytes(r.count(1, "a length"), "a nonce")
			if r.err != nil || len(nonce) > maxNonceSize {
				return
			}
			if e.Nonce == nil {
				e.Nonce = nonce
			}
		case mergeMiningField:
			body := reader{data: r.bytes(r.count(1, "a length"), "a merge-mining tag")}
			if body.varint("a depth"); body.left() != 32 {
				return
			}
		case additionalField:
			if keys := r.bytes(32*r.count(32, "a length"), "keys"); r.err == nil && e.AdditionalKeys == nil {
				e.AdditionalKeys = keys
			}
		case minergateField:
			r.bytes(r.count(1, "a length"), "a field")
		default:
			return
		}
	}
}
