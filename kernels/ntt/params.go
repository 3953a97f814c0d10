package ntt

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
)

// passParams are a pass's itinerary, and what depends on the matrices of one call.
type passParams[W ir.Param] struct {
	Src, Factor, Dst sideParams[W]
	Itinerary        itinerary[W]

	Parts     W // of an element
	Cols      W
	LastGroup W // if set, tiles are taken from the end
}

// An itinerary is all that the plan decides about a pass.
type itinerary[W ir.Param] struct {
	Phases   [maxPhases]phaseParams[W]
	Src, Dst places[W]

	PhaseCount W
	Routes     W // the start of the pass's routes in the table
	LogN       W

	// A tile's number, spread over the bits that are not its own, is the position of its first element.
	TileBits     W
	Fields       [maxFields]struct{ Mask, Shift W }
	ReverseTiles W

	// The source row of a position is (its row, reversed if Flip) >> SrcShift & SrcMask.
	Flip, SrcShift, SrcMask W
	// These bits of a row then change places with those a digit above.
	SrcSwapped, DstSwapped W
}

// places are those of a thread's elements relative to its first one, in rows and in columns.
type places[W ir.Param] struct{ Down, Across [radix]W }

// sideParams places a thread's elements in a matrix.
type sideParams[W ir.Param] struct {
	Offsets          [radix]W // Down and Across together, in parts
	Layout           engine.Layout[W]
	Rows             W // past which a source is zero, and a destination is not written
	LastRow, LastCol W // the largest in Down and in Across
	Padding          [3]W
}

func sideOf(v engine.View, at *places[uint32], parts uint32) sideParams[uint32] {
	side := sideParams[uint32]{Layout: v.Layout(), Rows: uint32(v.Rows())}
	for i, row := range at.Down {
		col := at.Across[i]
		side.Offsets[i] = (col*side.Layout.Stride + row) * parts
		side.LastRow, side.LastCol = max(side.LastRow, row), max(side.LastCol, col)
	}
	return side
}

// A stepKind has code of its own, because skipping work costs a move for each register.
type stepKind uint32

const (
	noStep    stepKind = iota
	fullStep           // four levels
	bareStep           // four levels, and twiddles that are all 1
	shortStep          // up to three levels, with or without twiddles
)

// phaseParams is a multiple of four words, so that WGSL can index it cheaply.
type phaseParams[W ir.Param] struct {
	// A thread's twiddles are those of one block, whose number is two fields of its position.
	Block            [2]struct{ Shift, Mask W }
	Twiddles, Levels W // where they start in the table, or 0 for none; the radix is 2^Levels
	Step, Exchange   W // a stepKind, and a flag
	// Element j goes to the slot that is the thread's XOR Write[bit] for each bit
	// of j, and is replaced from the slot that is the thread's XOR Read[j].
	Write [registerBits]W
	Read  [radix]W
	// The bits that any thread's own slots have.
	WriteBits, ReadBits W
	Padding             [2]W
}

// A route is a table entry for one thread and one exchange.
const (
	routeWrite    = iota // the thread's slots
	routeRead            //
	routePosition        // of its first element afterwards, within the tile
)
