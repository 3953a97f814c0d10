package wire

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"slices"

	"github.com/starkgpu/starkgpu/internal/monero"
)

// Block is a block, which holds its coinbase and names its other transactions.
type Block struct {
	Height, Time   uint64
	Hash, Previous monero.Key
	Coinbase       []byte       // points into the parsed bytes
	TxIDs          []monero.Key // the coinbase's first
}

// Mainnet block 202612 was named under a faulty tree hash, and keeps that name.
const (
	irregularHeight   = 202612
	irregularContents = "3a8a2b3a29b50fc86ff73dd087ea43c6f0d6b8f936c849194d5c84c737903966"
	irregularHash     = "bbd604d2ba11ba27935e006ed39c9bfdd99b76bf4a50654bc1e1e61217962698"
)

// ParseBlock reads a block and computes its hash.
func ParseBlock(data []byte) (*Block, error) {
	r := reader{data: data}
	version := r.varint("the major version")
	r.varint("the minor version")
	b := &Block{Time: r.varint("the time")}
	copy(b.Previous[:], r.bytes(32, "the previous hash"))
	r.bytes(4, "the nonce")
	header := data[:r.next]

	var coinbase Tx
	if coinbase.read(&r); !coinbase.Coinbase {
		r.fail("the first transaction is not a coinbase")
	}
	b.Height, b.Coinbase = coinbase.Height, data[len(header):r.next:r.next]
	ids := r.bytes(32*r.count(32, "the number of transactions"), "the transaction IDs")
	if r.left() > 0 {
		r.fail("a block of version %d has fields that this library does not know", version)
	}
	if r.err != nil {
		return nil, r.err
	}

	b.TxIDs = append(b.TxIDs, coinbase.ID(b.Coinbase))
	for id := range slices.Chunk(ids, 32) {
		b.TxIDs = append(b.TxIDs, monero.Key(id))
	}
	root := treeHash(b.TxIDs)
	summary := binary.AppendUvarint(slices.Concat(header, root[:]), uint64(len(b.TxIDs)))
	b.Hash = monero.Keccak(binary.AppendUvarint(nil, uint64(len(summary))), summary)
	if b.Height == irregularHeight {
		if contents := monero.Keccak(data); hex.EncodeToString(contents[:]) == irregularContents {
			_, err := hex.Decode(b.Hash[:], []byte(irregularHash))
			return b, err
		}
	}
	return b, nil
}

// treeHash returns the root of a Merkle tree in which the last leaves lie one level deeper.
func treeHash(leaves []monero.Key) monero.Key {
	level := slices.Clone(leaves)
	for len(level) > 1 {
		width := 1 << (bits.Len(uint(len(level)-1)) - 1)
		kept := 2*width - len(level)
		for i := kept; i < width; i++ {
			level[i] = monero.Keccak(level[2*i-kept][:], level[2*i-kept+1][:])
		}
		level = level[:width]
	}
	return level[0]
}
