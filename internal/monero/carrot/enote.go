package carrot

import (
	"crypto/subtle"
	"encoding/binary"

	"filippo.io/edwards25519"

	"github.com/starkgpu/starkgpu/internal/monero"
)

// ViewTagName names the hash that the device computes too.
const ViewTagName = "view tag"

// Context binds an output to its transaction, and is unique in a valid chain.
type Context [33]byte

// SpendContext returns the context of a transaction with the given first key image.
func SpendContext(keyImage *Key) Context {
	c := Context{'R'}
	copy(c[1:], keyImage[:])
	return c
}

// CoinbaseContext returns the context of the coinbase at the given height.
func CoinbaseContext(height uint64) Context {
	c := Context{'C'}
	binary.LittleEndian.PutUint64(c[1:], height)
	return c
}

// ViewTag returns the three bytes of an output's tag, least significant first.
func ViewTag(secret *Key, context *Context, outputKey *Key) uint32 {
	tag := Hash(3, secret, ViewTagName, context[:], outputKey[:])
	return uint32(tag[0]) | uint32(tag[1])<<8 | uint32(tag[2])<<16
}

// Enote is an output, with what its transaction says about it.
type Enote struct {
	Context      Context
	Ephemeral    Key // D_e, as published
	Key          Key
	Tag          uint32
	Anchor       [16]byte // encrypted
	Amount       uint64   // encrypted, except in a coinbase
	Commitment   Key
	PaymentID    [8]byte // encrypted
	HasPaymentID bool
}

// Opening is what the recipient learns: the output key is SpendKey + OffsetG·G + OffsetT·T.
// The output is the wallet's only if SpendKey is one of its own.
type Opening struct {
	SpendKey, OffsetG, OffsetT, Mask Key
	Amount                           uint64
	PaymentID                        [8]byte
	Change                           bool
}

// Open tries the coinbase scan, or the external and then the internal one. viewBalance may be nil.
func (e *Enote) Open(view, viewBalance, mainSpendKey *Key) (Opening, bool) {
	shared := monero.X25519(view, &e.Ephemeral)
	if e.Context[0] == 'C' {
		return e.openCoinbase(&shared, mainSpendKey)
	}
	if o, ok := e.openExternal(&shared, view, mainSpendKey); ok {
		return o, true
	}
	if viewBalance != nil {
		if secret, ok := e.secret(viewBalance); ok {
			return e.openAmount(secret)
		}
	}
	return Opening{}, false
}

// secret checks the view tag, and returns the key of all the later hashes.
func (e *Enote) secret(shared *Key) (*Key, bool) {
	if ViewTag(shared, &e.Context, &e.Key) != e.Tag {
		return nil, false
	}
	return (*Key)(Hash(32, shared, "sender-receiver secret", e.Ephemeral[:], e.Context[:])), true
}

func (e *Enote) openCoinbase(shared, mainSpendKey *Key) (Opening, bool) {
	secret, ok := e.secret(shared)
	if !ok {
		return Opening{}, false
	}
	o, ok := e.removeOffsets(secret, "coinbase extension", binary.LittleEndian.AppendUint64(nil, e.Amount), mainSpendKey[:])
	o.Amount, o.Mask = e.Amount, Key{1}
	return o, ok && o.SpendKey == *mainSpendKey && e.sentTo(&o, e.decrypt(secret, "anchor", e.Anchor[:]), mainSpendKey)
}

// openExternal ends with the Janus check: that the sender built the output for the very
// address that it pays, or holds the view key.
func (e *Enote) openExternal(shared, view, mainSpendKey *Key) (Opening, bool) {
	secret, ok := e.secret(shared)
	if !ok {
		return Opening{}, false
	}
	o, ok := e.openAmount(secret)
	if !ok {
		return Opening{}, false
	}
	anchor := e.decrypt(secret, "anchor", e.Anchor[:])
	if e.HasPaymentID {
		withID := o
		withID.PaymentID = [8]byte(e.decrypt(secret, "pid", e.PaymentID[:]))
		if e.sentTo(&withID, anchor, mainSpendKey) {
			return withID, true
		}
	}
	special := Hash(16, view, "janus anchor special", e.Ephemeral[:], e.Context[:], e.Key[:])
	return o, e.sentTo(&o, anchor, mainSpendKey) || subtle.ConstantTimeCompare(anchor, special) == 1
}

// openAmount recovers the spend key, and an amount that opens the commitment as a payment or as change.
func (e *Enote) openAmount(secret *Key) (Opening, bool) {
	o, ok := e.removeOffsets(secret, "key extension", e.Commitment[:])
	if !ok {
		return Opening{}, false
	}
	amount := e.decrypt(secret, "a", binary.LittleEndian.AppendUint64(nil, e.Amount))
	o.Amount = binary.LittleEndian.Uint64(amount)
	for kind := range byte(2) {
		mask := Scalar(secret, "commitment mask", amount, o.SpendKey[:], []byte{kind})
		if monero.Commit(mask, o.Amount) == e.Commitment {
			o.Mask, o.Change = Key(mask.Bytes()), kind == 1
			return o, true
		}
	}
	return Opening{}, false
}

func (e *Enote) removeOffsets(secret *Key, name string, args ...[]byte) (Opening, bool) {
	p, ok := monero.Decode(&e.Key)
	g, t := Scalar(secret, name+" G", args...), Scalar(secret, name+" T", args...)
	p.Subtract(monero.SpendKey(p, g), new(edwards25519.Point).ScalarMult(t, monero.T()))
	return Opening{SpendKey: monero.Encode(p), OffsetG: Key(g.Bytes()), OffsetT: Key(t.Bytes())}, ok
}

func (e *Enote) decrypt(secret *Key, field string, encrypted []byte) []byte {
	plain := Hash(len(encrypted), secret, "encryption mask "+field, e.Key[:])
	subtle.XORBytes(plain, plain, encrypted)
	return plain
}

// sentTo reports whether the ephemeral key is the one that an honest sender derives for o's address.
func (e *Enote) sentTo(o *Opening, anchor []byte, mainSpendKey *Key) bool {
	base := edwards25519.NewGeneratorPoint()
	if o.SpendKey != *mainSpendKey {
		base, _ = monero.Decode(&o.SpendKey)
	}
	d := Scalar(nil, "sending key normal", anchor, e.Context[:], o.SpendKey[:], o.PaymentID[:])
	return Key(base.ScalarMult(d, base).BytesMontgomery()) == e.Ephemeral
}
