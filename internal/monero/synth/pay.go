package synth

import (
	"crypto/subtle"
	"encoding/binary"

	"filippo.io/edwards25519"

	"github.com/starkgpu/starkgpu/internal/monero"
	"github.com/starkgpu/starkgpu/internal/monero/carrot"
	"github.com/starkgpu/starkgpu/internal/monero/wire"
)

// Foreign returns a transaction whose n outputs pay nobody.
func (s Source) Foreign(kind wire.OutputKind, n int) *Tx {
	tx := &Tx{KeyImage: s.Bytes(), Keys: []Key{monero.Encode(s.Point())}, Outputs: make([]Output, n)}
	for i := range tx.Outputs {
		tx.Outputs[i] = Output{Kind: kind, Key: monero.Encode(s.Point()), Commitment: s.Bytes(), Tag: s.Uint32N(1 << 24), Amount: s.Uint64()}
	}
	return tx
}

// Pay makes a legacy output pay an address. It returns the transaction key, for the
// caller to publish, and the derivation.
func (s Source) Pay(tx *Tx, index int, to Address, amount uint64) (txKey, derivation Key) {
	r := s.Scalar()
	derivation = monero.Encode(monero.SharedPoint(r, to.View))
	tx.PayUnder(&derivation, index, to, amount)
	return monero.Encode(times(r, to.Base)), derivation
}

// PayUnder makes a legacy output pay an address, under a given derivation.
func (tx *Tx) PayUnder(derivation *Key, index int, to Address, amount uint64) {
	out, offset := &tx.Outputs[index], monero.OutputScalar(derivation, index)
	out.Key = offsetKey(to, offset, edwards25519.NewScalar())
	out.Tag, out.Amount = uint32(monero.ViewTag(derivation, index)), amount
	if !tx.Coinbase {
		encrypted, mask := monero.CompactAmount(offset, amount)
		out.Amount, out.Commitment = encrypted, monero.Commit(mask, amount)
	}
}

// CarrotPayment describes a Carrot output.
type CarrotPayment struct {
	To        Address
	Amount    uint64
	PaymentID [8]byte // if not zero, it is published
	Change    bool

	// At most one of these is set, by a sender who is not paying a stranger honestly.
	Internal *Key     // the recipient's view-balance secret
	Special  *Key     // the recipient's view key
	Janus    *Address // another address of the recipient, whose keys make the shared secret
}

// PayCarrot makes a Carrot output, and returns the ephemeral key for the caller to publish.
func (s Source) PayCarrot(tx *Tx, index int, p CarrotPayment) (ephemeral Key) {
	context := carrot.SpendContext(&tx.KeyImage)
	if tx.Coinbase {
		context = carrot.CoinbaseContext(tx.Height)
	}
	random := s.Bytes()
	anchor, exchange := random[:16], p.To
	if p.Janus != nil {
		exchange = *p.Janus
	}
	d := carrot.Scalar(nil, "sending key normal", anchor, context[:], exchange.Spend.Bytes(), p.PaymentID[:])
	ephemeral = Key(times(d, exchange.Base).BytesMontgomery())
	shared := Key(times(d, exchange.View).BytesMontgomery())
	if p.Internal != nil {
		shared = *p.Internal
	}
	secret := (*Key)(carrot.Hash(32, &shared, "sender-receiver secret", ephemeral[:], context[:]))

	out := &tx.Outputs[index]
	encrypt := func(field string, plain []byte) []byte {
		pad := carrot.Hash(len(plain), secret, "encryption mask "+field, out.Key[:])
		subtle.XORBytes(pad, pad, plain)
		return pad
	}
	amount, spend := binary.LittleEndian.AppendUint64(nil, p.Amount), p.To.Spend.Bytes()
	if tx.Coinbase {
		out.Key = offsetKey(p.To, carrot.Scalar(secret, "coinbase extension G", amount, spend), carrot.Scalar(secret, "coinbase extension T", amount, spend))
		out.Amount = p.Amount
	} else {
		kind := []byte{0}
		if p.Change {
			kind[0] = 1
		}
		out.Commitment = monero.Commit(carrot.Scalar(secret, "commitment mask", amount, spend, kind), p.Amount)
		out.Key = offsetKey(p.To, carrot.Scalar(secret, "key extension G", out.Commitment[:]), carrot.Scalar(secret, "key extension T", out.Commitment[:]))
		out.Amount = binary.LittleEndian.Uint64(encrypt("a", amount))
	}
	if p.Special != nil {
		anchor = carrot.Hash(16, p.Special, "janus anchor special", ephemeral[:], context[:], out.Key[:])
	}
	if p.PaymentID != [8]byte{} {
		tx.PaymentID = (*[8]byte)(encrypt("pid", p.PaymentID[:]))
	}
	out.Tag, out.Anchor = carrot.ViewTag(&shared, &context, &out.Key), [16]byte(encrypt("anchor", anchor))
	return ephemeral
}

// offsetKey returns the address's spend key plus g·G + t·T.
func offsetKey(to Address, g, t *edwards25519.Scalar) Key {
	p := new(edwards25519.Point).VarTimeDoubleScalarBaseMult(t, monero.T(), g)
	return monero.Encode(p.Add(p, to.Spend))
}
