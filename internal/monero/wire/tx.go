package wire

import (
	"encoding/binary"

	"github.com/starkgpu/starkgpu/internal/monero"
)

// MaxOutputs is over twice what fits in the 1 MB that consensus allows a transaction.
const MaxOutputs = 1<<16 - 1

// OutputKind is the byte that introduces an output's key.
type OutputKind byte

// The kinds of output.
const (
	Carrot   OutputKind = 1
	Untagged OutputKind = 2
	Tagged   OutputKind = 3
)

const (
	coinbaseInput = 0xff
	keyInput      = 2

	simpleRingCT   = 2 // the one type with a commitment for each input in its base
	lastWideRingCT = 3
	lastRingCT     = 7
)

// Tx is a transaction as far as the end of its RingCT base. Its byte slices point into the
// parsed bytes, and its other slices are reused by the next Parse.
type Tx struct {
	Version, UnlockTime uint64
	Coinbase            bool
	Height              uint64 // of a coinbase
	Inputs              []Input
	Outputs             []Output
	Extra               Extra
	RingCT              byte
	Fee                 uint64 // zero unless RingCT states it
	EncryptedAmounts    []byte // for each output, AmountSize bytes
	Commitments         []byte // 32 bytes for each output
	PrefixSize, Size    int
}

// Input spends one member of a ring.
type Input struct {
	Amount   uint64
	Offsets  []byte // varints: the differences between the ring's global indices
	KeyImage []byte
}

// Output is an output's entry in the prefix.
type Output struct {
	Amount uint64
	Kind   OutputKind
	Tag    uint32
	Key    []byte
	Anchor []byte // Carrot only
}

// AmountSize returns the bytes of an encrypted amount. The early types encrypt it with its mask, as two scalars.
func (tx *Tx) AmountSize() int {
	if tx.RingCT != 0 && tx.RingCT <= lastWideRingCT {
		return 64
	}
	return 8
}

// IsCarrot reports whether the outputs are Carrot's.
func (tx *Tx) IsCarrot() bool { return len(tx.Outputs) > 0 && tx.Outputs[0].Kind == Carrot }

// Reset drops every reference to the parsed bytes, and keeps the room.
func (tx *Tx) Reset() {
	clear(tx.Inputs)
	clear(tx.Outputs)
	inputs, outputs, keys := tx.Inputs[:0], tx.Outputs[:0], tx.Extra.Keys[:0]
	*tx = Tx{}
	tx.Inputs, tx.Outputs, tx.Extra.Keys = inputs, outputs, keys
}

// next appends a zero item to be filled in place. Copying one just after its fields were stored stalls the processor.
func next[T any](items *[]T) *T {
	var zero T
	*items = append(*items, zero)
	return &(*items)[len(*items)-1]
}

// Parse reads a whole or pruned transaction into an empty Tx. It does not look at the signatures.
func (tx *Tx) Parse(data []byte) error {
	r := reader{data: data}
	tx.read(&r)
	return r.err
}

func (tx *Tx) read(r *reader) {
	start := r.next
	if tx.Version = r.varint("the version"); tx.Version != 1 && tx.Version != 2 {
		r.fail("version %d is not 1 or 2", tx.Version)
	}
	tx.UnlockTime = r.varint("the unlock time")
	tx.readInputs(r)
	tx.readOutputs(r)
	tx.Extra.parse(r.bytes(r.count(1, "the length of extra"), "extra"))
	tx.PrefixSize = r.next - start
	if tx.Version == 2 {
		tx.readBase(r)
	}
	if tx.IsCarrot() && !tx.Coinbase && tx.RingCT <= lastWideRingCT {
		r.fail("Carrot outputs do not go with RingCT type %d", tx.RingCT)
	}
	tx.Size = r.next - start
}

func (tx *Tx) readInputs(r *reader) {
	n := r.count(2, "the number of inputs")
	if n == 0 {
		r.fail("there are no inputs")
	}
	for i := 0; i < n && r.err == nil; i++ {
		switch kind := r.byte("an input"); {
		case kind == coinbaseInput && n == 1:
			tx.Coinbase, tx.Height = true, r.varint("the coinbase height")
		case kind == keyInput:
			in := next(&tx.Inputs)
			in.Amount = r.varint("an input's amount")
			in.Offsets = r.varints(r.count(1, "the size of a ring"), "a ring offset")
			in.KeyImage = r.bytes(32, "a key image")
		default:
			r.fail("input %d of %d has type %#02x", i, n, kind)
		}
	}
}

func (tx *Tx) readOutputs(r *reader) {
	n := r.count(34, "the number of outputs")
	if n > MaxOutputs {
		r.fail("there are %d outputs, and the limit is %d", n, MaxOutputs)
	}
	for i := 0; i < n && r.err == nil; i++ {
		out := next(&tx.Outputs)
		out.Amount, out.Kind = r.varint("an output's amount"), OutputKind(r.byte("an output"))
		out.Key = r.bytes(32, "an output key")
		switch out.Kind {
		case Untagged:
		case Tagged:
			out.Tag = uint32(r.byte("a view tag"))
		case Carrot:
			if rest := r.bytes(3+16, "a view tag and anchor"); rest != nil {
				out.Tag, out.Anchor = binary.LittleEndian.Uint32(rest)&0xffffff, rest[3:]
			}
		default:
			r.fail("output %d has type %#02x", i, out.Kind)
		}
		if i > 0 && (out.Kind == Carrot) != tx.IsCarrot() {
			r.fail("Carrot outputs are mixed with older ones")
		}
	}
}

func (tx *Tx) readBase(r *reader) {
	if tx.RingCT = r.byte("the RingCT type"); tx.RingCT == 0 {
		return
	}
	if tx.RingCT > lastRingCT {
		r.fail("RingCT type %d is past the last one known, %d", tx.RingCT, lastRingCT)
	}
	tx.Fee = r.varint("the fee")
	if tx.RingCT == simpleRingCT {
		r.bytes(32*len(tx.Inputs), "the input commitments")
	}
	tx.EncryptedAmounts = r.bytes(tx.AmountSize()*len(tx.Outputs), "the encrypted amounts")
	tx.Commitments = r.bytes(32*len(tx.Outputs), "the output commitments")
}

// ID returns the hash that names tx, given the whole transaction from which it was parsed.
func (tx *Tx) ID(whole []byte) monero.Key {
	if tx.Version == 1 {
		return monero.Keccak(whole)
	}
	prefix, base := monero.Keccak(whole[:tx.PrefixSize]), monero.Keccak(whole[tx.PrefixSize:tx.Size])
	var rest monero.Key
	if tx.RingCT != 0 {
		rest = monero.Keccak(whole[tx.Size:])
	}
	return monero.Keccak(prefix[:], base[:], rest[:])
}
