package engine

import (
	"math/bits"

	"github.com/starkgpu/starkgpu/internal/fault"
)

// The checks of shape that many operations share. Each returns nil or an ErrInvalid.

// Shape checks that v has the given rows and columns.
func (j *Job) Shape(name string, v View, rows, cols int) error {
	if v.rows != rows || v.cols != cols {
		return fault.Invalid(j.op, "%s is %d x %d, want %d x %d", name, v.rows, v.cols, rows, cols)
	}
	return nil
}

// SameShape checks that v has the rows and columns of dst.
func (j *Job) SameShape(dst View, name string, v View) error {
	if v.rows != dst.rows || v.cols != dst.cols {
		return fault.Invalid(j.op, "dst is %d x %d and %s is %d x %d, want the same shape", dst.rows, dst.cols, name, v.rows, v.cols)
	}
	return nil
}

// SameRows checks that v has the rows of dst.
func (j *Job) SameRows(dst View, name string, v View) error {
	if v.rows != dst.rows {
		return fault.Invalid(j.op, "dst has %d rows and %s has %d, want the same", dst.rows, name, v.rows)
	}
	return nil
}

// SameCols checks that v has the columns of dst.
func (j *Job) SameCols(dst View, name string, v View) error {
	if v.cols != dst.cols {
		return fault.Invalid(j.op, "dst has %d columns and %s has %d, want the same", dst.cols, name, v.cols)
	}
	return nil
}

// OperandCols checks that v has the columns of dst, or one that stands for all.
func (j *Job) OperandCols(dst View, name string, v View) error {
	if v.cols != dst.cols && v.cols != 1 {
		return fault.Invalid(j.op, "%s has %d columns, want 1 or dst's %d", name, v.cols, dst.cols)
	}
	return nil
}

// PowerOfTwo checks that v has a power of two of rows, or none.
func (j *Job) PowerOfTwo(name string, v View) error {
	if bits.OnesCount(uint(v.rows)) > 1 {
		return fault.Invalid(j.op, "%s has %d rows, want a power of two", name, v.rows)
	}
	return nil
}
