package merkle_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"golang.org/x/crypto/sha3"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/internal/devicetest/model"
	"github.com/starkgpu/starkgpu/merkle"
)

// The rules of docs/merkle.md, written plainly over Permute, which permute_test.go checks.

var allHashes = []merkle.Hash{
	merkle.Plonky3Width8, merkle.Plonky3Width12, merkle.Plonky3Width16,
	merkle.HorizenWidth8, merkle.HorizenWidth12, merkle.HorizenWidth16, merkle.Keccak256,
}

// twoHashes has one sponge of each kind, for tests in which the permutation does not matter.
var twoHashes = []merkle.Hash{merkle.Plonky3Width8, merkle.Keccak256}

func serialise(values []field.Element) (bytes []byte) {
	for _, x := range values {
		bytes = binary.LittleEndian.AppendUint64(bytes, x.Uint64())
	}
	return bytes
}

func keccak(message []byte) merkle.Digest {
	h := sha3.NewLegacyKeccak256()
	h.Write(message)
	return merkle.Digest(h.Sum(nil))
}

func permuted(h merkle.Hash, state []field.Element) []field.Element {
	state = slices.Clone(state)
	if err := h.Permute(state); err != nil {
		panic(err)
	}
	return state
}

func leafDigest(h merkle.Hash, values []field.Element) merkle.Digest {
	if h == merkle.Keccak256 {
		return keccak(serialise(values))
	}
	state := make([]field.Element, h.Width())
	for block := range slices.Chunk(values, h.Width()-4) {
		copy(state, block)
		state = permuted(h, state)
	}
	return merkle.Digest(serialise(state[:4]))
}

func nodeDigest(h merkle.Hash, left, right merkle.Digest) merkle.Digest {
	if h == merkle.Keccak256 {
		return keccak(append(left[:], right[:]...))
	}
	l, r := left.Elements(), right.Elements()
	return merkle.Digest(serialise(permuted(h, slices.Concat(l[:], r[:], make([]field.Element, h.Width()-8)))[:4]))
}

// climb returns the digest at the top of an opening's path.
func climb(h merkle.Hash, index int, o merkle.Opening) merkle.Digest {
	node := leafDigest(h, o.Values)
	for _, sibling := range o.Path {
		pair := [2]merkle.Digest{sibling, sibling}
		pair[index%2] = node
		node, index = nodeDigest(h, pair[0], pair[1]), index/2
	}
	return node
}

// A table is matrices on a device, and their leaves on the host.
type table struct {
	t        *testing.T
	d        *device.Device
	leafRows int
	matrices []merkle.Matrix
	leaves   [][]field.Element
}

func newTable(t *testing.T, d *device.Device, leaves, leafRows int) *table {
	return &table{t: t, d: d, leafRows: leafRows, leaves: make([][]field.Element, leaves)}
}

// add appends a random matrix, which is a view that leaves out margin rows and columns.
func add[K field.Value](tb *table, cols, margin int) *buffer.Buffer[K] {
	r, rows := dt.Rand(tb.t), len(tb.leaves)*tb.leafRows
	dt.Random[K](r, len(tb.matrices)) // so that no two matrices are alike
	columns := dt.Matrix[K](r, margin+rows, margin+cols)
	for row := range rows {
		for _, column := range columns[margin:] {
			tb.leaves[row/tb.leafRows] = append(tb.leaves[row/tb.leafRows], model.Terms(column[margin+row])...)
		}
	}
	whole := dt.Upload(tb.t, tb.d, columns...)
	tb.matrices = append(tb.matrices, whole.Slice(margin, margin+rows).Columns(margin, margin+cols))
	return whole
}

func (tb *table) digests(h merkle.Hash) (digests []merkle.Digest) {
	for _, leaf := range tb.leaves {
		digests = append(digests, leafDigest(h, leaf))
	}
	return digests
}

// levels returns the tree, the leaves first.
func (tb *table) levels(h merkle.Hash) [][]merkle.Digest {
	levels := [][]merkle.Digest{tb.digests(h)}
	for below := levels[0]; len(below) > 1; below = levels[len(levels)-1] {
		var level []merkle.Digest
		for pair := range slices.Chunk(below, 2) {
			level = append(level, nodeDigest(h, pair[0], pair[1]))
		}
		levels = append(levels, level)
	}
	return levels
}

func (tb *table) commit(h merkle.Hash, capHeight int) *merkle.Tree {
	tb.t.Helper()
	tree, err := merkle.Commit(merkle.Config{Hash: h, LeafRows: tb.leafRows, CapHeight: capHeight}, tb.matrices...)
	dt.Must(tb.t, err)
	tb.t.Cleanup(func() { dt.Must(tb.t, tree.Close()) })
	return tree
}

// checkRows compares HashRows with the model.
func (tb *table) checkRows(h merkle.Hash, what string) {
	tb.t.Helper()
	n := len(tb.leaves)
	dst := dt.Poisoned[merkle.Digest](tb.t, tb.d, n+2, 1)
	dt.Must(tb.t, merkle.HashRows(dst.Slice(1, n+1), merkle.Config{Hash: h, LeafRows: tb.leafRows}, tb.matrices...))
	dt.Holds(tb.t, h.String()+" of "+what, dst, slices.Concat(dt.Poison[merkle.Digest](1), tb.digests(h), dt.Poison[merkle.Digest](1)))
}

// checkTree compares the root, the cap and the opening of every leaf with the model.
func (tb *table) checkTree(h merkle.Hash, capHeight int) {
	t := tb.t
	t.Helper()
	tree, levels := tb.commit(h, capHeight), tb.levels(h)
	depth := max(len(levels)-1-capHeight, 0)
	root, err := tree.Root(t.Context())
	dt.Must(t, err)
	c, err := tree.Commitment(t.Context())
	dt.Must(t, err)
	if want := levels[len(levels)-1][0]; root != want || !slices.Equal(c.Cap, levels[depth]) {
		t.Fatalf("%v of %d leaves: the root is %x and the cap %x, want %x and %x", h, len(tb.leaves), root, c.Cap, want, levels[depth])
	}
	indices := append(dt.Rand(t).Perm(len(tb.leaves)), 0, 0)
	openings, err := tree.Open(t.Context(), indices...)
	dt.Must(t, err)
	for i, index := range indices {
		var path []merkle.Digest
		for level := range depth {
			path = append(path, levels[level][index>>level^1])
		}
		if o := openings[i]; !slices.Equal(o.Values, tb.leaves[index]) || !slices.Equal(o.Path, path) {
			t.Fatalf("%v: leaf %d of %d opens as %x, want %x and %x", h, index, len(tb.leaves), o, tb.leaves[index], path)
		}
		dt.Must(t, c.Verify(index, openings[i]))
	}
}
