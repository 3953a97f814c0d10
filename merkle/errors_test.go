package merkle_test

import (
	"context"
	"math"
	"testing"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/merkle"
)

var plain = merkle.Config{Hash: merkle.Keccak256}

func errorOf[T any](_ T, err error) error { return err }

func TestBadMatrices(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		m, dst := dt.Poisoned[field.Element](t, d, 8, 2), dt.Poisoned[merkle.Digest](t, d, 8, 2)
		closed, elsewhere := dt.Poisoned[field.E2](t, d, 8, 1), dt.Poisoned[field.E3](t, dt.Setup{Backend: "cpu"}.Open(t), 8, 1)
		long, err := buffer.New[field.E2](d, 1<<19+1, 1)
		dt.Must(t, err)
		defer long.Close()
		dt.Must(t, closed.Close())
		before := d.Memory().InUse
		both := func(kind error, phrase string, c merkle.Config, matrices ...merkle.Matrix) {
			t.Helper()
			dt.Refused(t, merkle.HashRows(dst.Columns(0, 1), c, matrices...), kind, "merkle.HashRows", phrase)
			dt.Refused(t, errorOf(merkle.Commit(c, matrices...)), kind, "merkle.Commit", phrase)
		}
		leafRows := func(n int) merkle.Config { return merkle.Config{Hash: merkle.Keccak256, LeafRows: n} }
		both(device.ErrInvalid, "Hash is 0", merkle.Config{}, m)
		both(device.ErrInvalid, "Hash is 8", merkle.Config{Hash: 8}, m)
		both(device.ErrInvalid, "0 matrices and no columns", plain)
		both(device.ErrInvalid, "1 matrices and no columns", plain, m.Columns(1, 1))
		both(device.ErrInvalid, "matrix 0 is a <nil>", plain, nil)
		both(device.ErrInvalid, "matrix 1 is a *buffer.Buffer", plain, m, (*buffer.Buffer[field.E2])(nil))
		both(device.ErrInvalid, "want a buffer of field.Element", plain, dt.Poisoned[uint64](t, elsewhere.Device(), 8, 1))
		both(device.ErrInvalid, "matrix 1 has 4 rows, want the 8", plain, m, m.Slice(0, 4))
		both(device.ErrInvalid, "on another", plain, m, elsewhere)
		both(device.ErrInvalid, "LeafRows is -1", leafRows(-1), m)
		both(device.ErrInvalid, "want a divisor of the 8 rows", leafRows(3), m)
		both(device.ErrInvalid, "want a divisor of the 8 rows", leafRows(math.MaxInt), m)
		both(device.ErrTooLarge, "at most 1048576 elements", leafRows(long.Rows()), long)
		both(device.ErrClosed, "matrix 1", plain, m, closed)
		dt.Must(t, m.Map(t.Context(), buffer.ReadOnly, func([][]field.Element) error {
			both(device.ErrBusy, "matrix 0", plain, m)
			return nil
		}))

		for phrase, err := range map[string]error{
			"dst is nil":               merkle.HashRows(nil, plain, m),
			"dst is 8 x 2, want 8 x 1": merkle.HashRows(dst, plain, m),
			"dst is 8 x 1, want 4 x 1": merkle.HashRows(dst.Columns(0, 1), leafRows(2), m),
			"6 rows make 3 leaves":     errorOf(merkle.Commit(leafRows(2), m.Slice(0, 6))),
			"0 rows make 0 leaves":     errorOf(merkle.Commit(plain, m.Slice(0, 0))),
			"CapHeight is -1":          errorOf(merkle.Commit(merkle.Config{Hash: merkle.Keccak256, CapHeight: -1}, m)),
		} {
			dt.Refused(t, err, device.ErrInvalid, phrase)
		}
		dt.Holds(t, "dst after refused calls", dst, dt.Poison[merkle.Digest](8), dt.Poison[merkle.Digest](8))
		if after := d.Memory().InUse; after != before {
			t.Errorf("refused calls took memory in use from %d to %d", before, after)
		}
	})
}

func TestLifeOfATree(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		ctx, tb := t.Context(), newTable(t, d, 8, 1)
		m := add[field.Element](tb, 2, 0)
		tree := tb.commit(merkle.Keccak256, 0)
		if none, err := tree.Open(ctx); err != nil || len(none) != 0 {
			t.Errorf("no indices give %v, %v", none, err)
		}
		dt.Refused(t, errorOf(tree.Open(ctx, 0, 8)), device.ErrInvalid, "indices[1] is 8")
		dt.Refused(t, errorOf(tree.Open(ctx, -1)), device.ErrInvalid, "indices[0] is -1")
		cancelled, cancel := context.WithCancel(ctx)
		cancel()
		dt.Refused(t, errorOf(tree.Open(cancelled, 0)), context.Canceled)

		dt.Must(t, m.Close())
		dt.Refused(t, errorOf(tree.Open(ctx, 0)), device.ErrClosed, "matrix 0")
		if root, err := tree.Root(ctx); err != nil || root != tb.levels(merkle.Keccak256)[3][0] {
			t.Errorf("without its matrix, the tree's root is %x, %v", root, err)
		}
		for tree, kind := range map[*merkle.Tree]error{tree: device.ErrClosed, nil: device.ErrInvalid, {}: device.ErrInvalid} {
			dt.Must(t, tree.Close())
			dt.Refused(t, errorOf(tree.Root(ctx)), kind, "merkle.Root")
			dt.Refused(t, errorOf(tree.Commitment(ctx)), kind, "merkle.Commitment")
			dt.Refused(t, errorOf(tree.Open(ctx, 0)), kind, "merkle.Open")
		}
	})
}

func TestTreeBeyondMemory(t *testing.T) {
	dt.EachWith(t, func(s *dt.Setup) { s.Config.MemoryLimit = 4 << 20 }, func(t *testing.T, d *device.Device) {
		m := dt.Poisoned[field.Element](t, d, 1<<17, 1)
		dt.Refused(t, errorOf(merkle.Commit(plain, m)), device.ErrOutOfMemory, "merkle.Commit")
		dt.Holds(t, "the matrix", m, dt.Poison[field.Element](1<<17))
	})
}

func TestBadStates(t *testing.T) {
	const h = merkle.HorizenWidth8
	d, state := dt.Setup{Backend: "cpu"}.Open(t), make([]field.Element, 8)
	grind := func(d *device.Device, h merkle.Hash, lane, bits int) error {
		return errorOf(merkle.Grind(t.Context(), d, h, state, lane, bits))
	}
	for phrase, err := range map[string]error{
		"the hash is Keccak256":                     merkle.Keccak256.Permute(state),
		"the hash is Hash(0)":                       merkle.Hash(0).Permute(nil),
		"7 elements, want the 8 of HorizenWidth8":   h.Permute(state[:7]),
		"8 elements, want the 12 of Plonky3Width12": grind(d, merkle.Plonky3Width12, 0, 1),
		"Keccak256, want one of the Poseidon2":      grind(d, merkle.Keccak256, 0, 1),
		"lane is -1":                                grind(d, h, -1, 1),
		"lane is 8":                                 grind(d, h, 8, 1),
		"bits is -1":                                grind(d, h, 0, -1),
		"bits is 41":                                grind(d, h, 0, 41),
		"device is nil":                             grind(nil, h, 0, 1),
	} {
		dt.Refused(t, err, device.ErrInvalid, phrase)
	}
	dt.Must(t, d.Close())
	dt.Refused(t, grind(d, h, 0, 1), device.ErrClosed, "merkle.Grind")
}
