package engine

import (
	"fmt"
	"iter"
	"unsafe"

	"github.com/starkgpu/starkgpu/internal/ir"
)

// View is a rectangle of a column-major matrix on a device. The zero View is
// empty and belongs to no device.
type View struct {
	store *storage
	area
	owner bool // closing it closes the storage
}

type area struct{ row, rows, col, cols int }

func (a area) empty() bool { return a.rows <= 0 || a.cols <= 0 }

func (a area) intersect(b area) area {
	row, col := max(a.row, b.row), max(a.col, b.col)
	return area{row, min(a.row+a.rows, b.row+b.rows) - row, col, min(a.col+a.cols, b.col+b.cols) - col}
}

func (a area) overlaps(b area) bool { return !a.intersect(b).empty() }

// without returns the parts of a outside b.
func (a area) without(b area) (parts []area) {
	if b = a.intersect(b); b.empty() {
		return []area{a}
	}
	for _, part := range []area{
		{a.row, a.rows, a.col, b.col - a.col},
		{a.row, a.rows, b.col + b.cols, a.col + a.cols - b.col - b.cols},
		{a.row, b.row - a.row, b.col, b.cols},
		{b.row + b.rows, a.row + a.rows - b.row - b.rows, b.col, b.cols},
	} {
		if !part.empty() {
			parts = append(parts, part)
		}
	}
	return parts
}

// Rows returns the number of rows.
func (v View) Rows() int { return v.rows }

// Cols returns the number of columns.
func (v View) Cols() int { return v.cols }

// Empty reports whether the view has no elements.
func (v View) Empty() bool { return v.empty() }

// ElementBytes returns the size of an element, a multiple of 4.
func (v View) ElementBytes() int { return v.store.elementBytes }

// Device returns the device, or nil for the zero View.
func (v View) Device() *Device {
	if v.store == nil {
		return nil
	}
	return v.store.device
}

// Same reports whether v and w are the very same elements.
func (v View) Same(w View) bool { return v.store == w.store && v.area == w.area }

// Slice returns rows lo to hi. It panics as slicing does.
func (v View) Slice(lo, hi int) View {
	checkRange("rows", lo, hi, v.rows)
	return View{store: v.store, area: area{v.row + lo, hi - lo, v.col, v.cols}}
}

// Columns returns columns lo to hi. It panics as slicing does.
func (v View) Columns(lo, hi int) View {
	checkRange("columns", lo, hi, v.cols)
	return View{store: v.store, area: area{v.row, v.rows, v.col + lo, hi - lo}}
}

// Operand is Columns, except that a single column stands for all.
func (v View) Operand(lo, hi int) View {
	if v.cols == 1 {
		return v
	}
	return v.Columns(lo, hi)
}

func checkRange(what string, lo, hi, n int) {
	if lo < 0 || hi < lo || hi > n {
		panic(fmt.Sprintf("buffer: %s [%d:%d] out of range with length %d", what, lo, hi, n))
	}
}

// Run returns how many columns, from col on, lie in one allocation.
func (v View) Run(col int) int {
	return min(v.cols-col, v.store.perBlock-(v.col+col)%v.store.perBlock)
}

// Pieces splits columns [0, cols) into ranges of at most limit, in each of which
// every view lies in one allocation. A view of one column stands for all.
func Pieces(cols, limit int, views ...View) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo := 0; lo < cols; {
			n := min(cols-lo, limit)
			for _, v := range views {
				if v.cols > 1 {
					n = min(n, v.Run(lo))
				}
			}
			if !yield(lo, lo+n) {
				return
			}
			lo += n
		}
	}
}

// block returns the allocation of a view that lies in one.
func (v View) block() *block {
	if v.Run(0) != v.cols {
		panic("engine: a view that spans allocations is used as one")
	}
	return v.store.blocks[v.col/v.store.perBlock]
}

// offset is the position of the view's first element in its allocation.
func (v View) offset() int { return v.col%v.store.perBlock*v.store.rows + v.row }

// Layout tells a kernel where a view lies in its allocation: element (row, col)
// is number Offset + col*Stride + row.
type Layout[W ir.Param] struct{ Offset, Stride W }

// Layout describes a view that lies in one allocation. A single column has
// stride 0, so that it serves for every column.
func (v View) Layout() Layout[uint32] {
	l := Layout[uint32]{Offset: uint32(v.offset())}
	if v.cols > 1 {
		l.Stride = uint32(v.store.rows)
	}
	return l
}

// Index returns, in a kernel, the number of element (row, col).
func Index(l Layout[ir.Word], row, col ir.Word) ir.Word {
	return l.Offset.Add(col.Mul(l.Stride)).Add(row)
}

// Column returns the memory of a column, as items of any type that divides it.
// A single column stands for all. It is for the functions given to [Job.Host].
func Column[T any](v View, col int) []T {
	if v.empty() {
		return nil
	}
	v = v.Operand(col, col+1)
	size := v.ElementBytes()
	return Cast[T](v.block().memory.Bytes()[v.offset()*size:][:v.rows*size])
}

// Cast returns the same memory as items of another type. Neither type may hold pointers.
func Cast[To, From any](s []From) []To {
	if len(s) == 0 {
		return nil
	}
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(&s[0])), uintptr(len(s))*unsafe.Sizeof(s[0])/unsafe.Sizeof(to))
}

// SameAllocation reports whether one binding reaches both v and w, each of which
// has elements and lies in one allocation.
func (v View) SameAllocation(w View) bool { return v.block() == w.block() }
