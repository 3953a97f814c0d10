package scan

import (
	"encoding/binary"

	"github.com/starkgpu/starkgpu/internal/fault"
	"github.com/starkgpu/starkgpu/internal/monero/wire"
)

// Tx is the public part of a transaction: what a wallet needs beside a scan to follow its spends.
type Tx struct {
	Version       int
	UnlockTime    uint64
	Coinbase      bool
	Height        uint64    // of a coinbase's block
	Inputs        []TxInput // none in a coinbase
	Outputs       []TxOutput
	Fee           uint64
	LongPaymentID [32]byte // obsolete and unencrypted, or zero; the reference wallet ignores it from block version 12
	_             struct{}
}

// TxInput spends one member of a ring.
type TxInput struct {
	Amount   uint64   // zero under RingCT
	Ring     []uint64 // global indices of outputs of that amount
	KeyImage [32]byte
	_        struct{}
}

// TxOutput is an output as anyone sees it.
type TxOutput struct {
	Amount uint64 // zero if it is hidden
	Key    [32]byte
	_      struct{}
}

// ParseTx reads one raw transaction, whole or pruned. Its errors are device.ErrInvalid.
func ParseTx(tx []byte) (*Tx, error) {
	var parsed wire.Tx
	if err := parsed.Parse(tx); err != nil {
		return nil, fault.Invalid("scan.ParseTx", "transaction: %v", err)
	}
	result := &Tx{
		Version: int(parsed.Version), UnlockTime: parsed.UnlockTime, Coinbase: parsed.Coinbase, Height: parsed.Height,
		Fee: parsed.Fee, LongPaymentID: parsed.Extra.LongPaymentID(),
	}
	var spent, paid uint64
	for _, in := range parsed.Inputs {
		result.Inputs = append(result.Inputs, TxInput{Amount: in.Amount, Ring: ring(in.Offsets), KeyImage: [32]byte(in.KeyImage)})
		spent += in.Amount
	}
	for _, out := range parsed.Outputs {
		result.Outputs = append(result.Outputs, TxOutput{Amount: out.Amount, Key: [32]byte(out.Key)})
		paid += out.Amount
	}
	if parsed.Version == 1 && spent > paid {
		result.Fee = spent - paid
	}
	return result, nil
}

// ring returns the running sums of well-formed varints.
func ring(offsets []byte) (members []uint64) {
	var member uint64
	for len(offsets) > 0 {
		offset, size := binary.Uvarint(offsets)
		member, offsets = member+offset, offsets[size:]
		members = append(members, member)
	}
	return members
}
