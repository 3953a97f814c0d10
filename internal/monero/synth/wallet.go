// Package synth plays the sender: it makes wallets, and transactions that pay them, for tests
// and benchmarks. The transactions are pruned, and nothing in them is signed.
package synth

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"filippo.io/edwards25519"

	"github.com/starkgpu/starkgpu/internal/monero"
	"github.com/starkgpu/starkgpu/internal/monero/carrot"
)

// Key is an encoded point, a scalar or a secret.
type Key = monero.Key

// Source is a repeatable stream of keys.
type Source struct{ *rand.Rand }

// NewSource returns the stream for a seed.
func NewSource(seed uint64) Source { return Source{rand.New(rand.NewPCG(seed, 25519))} }

// Bytes returns any 32 bytes.
func (s Source) Bytes() (key Key) {
	for i := 0; i < len(key); i += 8 {
		binary.LittleEndian.PutUint64(key[i:], s.Uint64())
	}
	return key
}

// Scalar returns a scalar.
func (s Source) Scalar() *edwards25519.Scalar {
	key := s.Bytes()
	return monero.Reduce(key[:])
}

// Point returns a point of prime order.
func (s Source) Point() *edwards25519.Point {
	return new(edwards25519.Point).ScalarBaseMult(s.Scalar())
}

// Wallet is a view-only wallet. The last two secrets are zero unless its keys are Carrot's.
type Wallet struct{ View, Spend, ViewBalance, GenerateAddress Key }

// Wallet returns a wallet with legacy keys.
func (s Source) Wallet() *Wallet {
	return &Wallet{View: Key(s.Scalar().Bytes()), Spend: monero.Encode(s.Point())}
}

// CarrotWallet returns a wallet with Carrot keys.
func (s Source) CarrotWallet() *Wallet {
	w := &Wallet{ViewBalance: s.Bytes(), Spend: monero.Encode(s.Point())}
	w.View, w.GenerateAddress = carrot.ViewKeys(&w.ViewBalance)
	return w
}

// Address is what a sender knows. Base is G for a main address, and Spend for a subaddress.
type Address struct{ Base, Spend, View *edwards25519.Point }

// Address returns one of the wallet's addresses.
func (w *Wallet) Address(major, minor uint32) Address {
	view := monero.Reduce(w.View[:])
	spend, _ := monero.Decode(&w.Spend)
	base := spend
	switch {
	case major == 0 && minor == 0:
		base = edwards25519.NewGeneratorPoint()
	case w.GenerateAddress == Key{}:
		spend = monero.SubaddressKey(&w.View, spend, major, minor)
		base = spend
	default:
		viewPublic := monero.Encode(times(view, spend))
		spend.ScalarMult(carrot.SubaddressScalar(&w.GenerateAddress, &w.Spend, &viewPublic, major, minor), spend)
	}
	return Address{base, spend, times(view, base)}
}

// Text returns the address in base58, under the given prefix: 18 for a main address on mainnet.
func (a Address) Text(prefix byte) string {
	const digits = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	raw := slices.Concat([]byte{prefix}, a.Spend.Bytes(), a.View.Bytes())
	checksum := monero.Keccak(raw)
	var text []byte
	for block := range slices.Chunk(append(raw, checksum[:4]...), 8) {
		value := binary.BigEndian.Uint64(append(make([]byte, 8-len(block)), block...))
		written := make([]byte, (len(block)*11+7)/8)
		for i := range slices.Backward(written) {
			written[i], value = digits[value%58], value/58
		}
		text = append(text, written...)
	}
	return string(text)
}

func times(s *edwards25519.Scalar, p *edwards25519.Point) *edwards25519.Point {
	return new(edwards25519.Point).ScalarMult(s, p)
}
