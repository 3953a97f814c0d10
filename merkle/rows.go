package merkle

import (
	"strconv"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/field"
	hosthashes "github.com/starkgpu/starkgpu/internal/cpu/hashes"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/fault"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels/hashes"
)

// Matrix is a *buffer.Buffer[K], for any K of [field.Value]. Anything else gives ErrInvalid.
type Matrix interface {
	Rows() int
	Cols() int
}

// Config says how matrices become a tree.
type Config struct {
	Hash Hash
	// LeafRows is the number of adjacent rows in a leaf; zero means 1.
	LeafRows int
	// CapHeight ends the paths at the level of 2^CapHeight digests, or at the
	// leaves if there are fewer. Zero means the root.
	CapHeight int
	_         struct{}
}

// maxLeafSize bounds the base elements in a leaf, which one thread hashes.
const maxLeafSize = 1 << 20

// HashRows sets dst, one column, to the digests of the matrices' leaves, of
// which there may be any number. It builds no tree, and ignores c.CapHeight.
func HashRows(dst *buffer.Buffer[Digest], c Config, matrices ...Matrix) error {
	const op = "merkle.HashRows"
	l, err := newLeaves(op, c, matrices)
	if err != nil {
		return err
	}
	digests := (*engine.View)(dst)
	job, err := engine.Begin(op, l.args(engine.Dst("dst", digests))...)
	if err != nil {
		return err
	}
	defer job.End()
	if dst.Rows() != l.count || dst.Cols() != 1 {
		return fault.Invalid(op, "dst is %d x %d, want %d x 1, a row for each leaf", dst.Rows(), dst.Cols(), l.count)
	}
	return job.Run(
		func() { hashes.Leaves(job, l.hash, *digests, 0, l.rows, l.matrices) },
		func() { hosthashes.Leaves(job, l.hash, *digests, 0, l.rows, l.matrices) })
}

// leaves are matrices that have been checked.
type leaves struct {
	hash     spec.Hash
	matrices []engine.View
	count    int
	rows     int // in each
	size     int // of each, in base elements
}

func newLeaves(op string, c Config, matrices []Matrix) (*leaves, error) {
	if err := c.Hash.check(op); err != nil {
		return nil, err
	}
	if c.LeafRows < 0 {
		return nil, fault.Invalid(op, "LeafRows is %d, want a positive number, or zero for 1", c.LeafRows)
	}
	l := &leaves{hash: spec.Hash(c.Hash), rows: max(c.LeafRows, 1)}
	var rowSize int64
	for i, m := range matrices {
		v := viewOf(m)
		if v == nil || v.Device() == nil {
			return nil, fault.Invalid(op, "matrix %d is a %T, want a buffer of field.Element, E2 or E3 that is not nil", i, m)
		}
		if v.Rows() != matrices[0].Rows() {
			return nil, fault.Invalid(op, "matrix %d has %d rows, want the %d of matrix 0", i, v.Rows(), matrices[0].Rows())
		}
		l.matrices = append(l.matrices, *v)
		rowSize += int64(v.Cols()) * int64(v.ElementBytes()/8)
	}
	switch {
	case rowSize == 0:
		return nil, fault.Invalid(op, "there are %d matrices and no columns, want at least one", len(matrices))
	case matrices[0].Rows()%l.rows != 0:
		return nil, fault.Invalid(op, "LeafRows is %d, want a divisor of the %d rows", l.rows, matrices[0].Rows())
	case rowSize > int64(maxLeafSize/l.rows):
		return nil, fault.New(op, fault.ErrTooLarge, "a leaf has %d rows of %d base elements, want at most %d elements", l.rows, rowSize, maxLeafSize)
	}
	l.count, l.size = matrices[0].Rows()/l.rows, int(rowSize)*l.rows
	return l, nil
}

func viewOf(m Matrix) *engine.View {
	switch m := m.(type) {
	case *buffer.Buffer[field.Element]:
		return (*engine.View)(m)
	case *buffer.Buffer[field.E2]:
		return (*engine.View)(m)
	case *buffer.Buffer[field.E3]:
		return (*engine.View)(m)
	}
	return nil
}

// args returns the matrices as the sources of a job, and then its other arguments.
func (l *leaves) args(others ...engine.Arg) (args []engine.Arg) {
	for i := range l.matrices {
		args = append(args, engine.Src("matrix "+strconv.Itoa(i), &l.matrices[i]))
	}
	return append(args, others...)
}
