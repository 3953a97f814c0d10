package ntt

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels"
)

// This file takes a pass's elements from memory, and puts them back.

func (s *pass) locateTile() {
	p, it := s.p, s.it
	group := p.LastGroup.NonZero().Select(p.LastGroup.Sub(s.b.Group()), s.b.Group())
	n := ir.When(s.b, p.Parts.Ne(ir.Const(1)), group, func() ir.Word {
		n, _ := group.DivMod(p.Parts)
		return n
	})
	s.part = group.Sub(n.Mul(p.Parts))

	// A tile of short columns holds several.
	colGroup := n.ShrBy(it.TileBits)
	s.col = colGroup.ShlBy(ir.Const(s.TileBits).Add(it.TileBits).Sub(it.LogN))
	tile := n.Sub(colGroup.ShlBy(it.TileBits))
	tile = it.ReverseTiles.NonZero().Select(kernels.ReverseBits(tile, it.TileBits), tile)
	for _, field := range it.Fields {
		s.origin = s.origin.Add(tile.And(field.Mask).ShlBy(field.Shift))
	}
}

// place splits a position into a row, and a column of the tile.
func (s *pass) place(position ir.Word) (row, col ir.Word) {
	if s.specialised() {
		return position, ir.Word{}
	}
	col = position.ShrBy(s.it.LogN)
	return position.Sub(col.ShlBy(s.it.LogN)), col
}

// swap exchanges these bits of a row with those a digit above.
func swap(row, bits ir.Word) ir.Word {
	return row.Xor(row.Xor(row.Shr(registerBits)).And(bits).Mul(ir.Const(radix + 1)))
}

// visit calls access for each of the thread's elements that the matrix has, given the place of the first.
// Element j is item at + offset. known is the kernel's SrcRows or DstRows.
func (s *pass) visit(side *sideParams[ir.Word], places *places[ir.Word], known int, row, col ir.Word, access func(j int, at ir.Word, offset int)) {
	col = col.Add(s.col)
	first := engine.Index(side.Layout, row, col).Mul(s.p.Parts).Add(s.part)
	rows, cols := side.Rows.Max(row).Sub(row), s.p.Cols.Max(col).Sub(col) // that are left
	if s.specialised() {
		if known > 0 {
			rows = ir.Const(known)
		}
		for j, down := range places.Down {
			offset, _ := down.Mul(s.p.Parts).Constant()
			s.b.If(down.Lt(rows), func() { access(j, first, int(offset)) })
		}
		return
	}
	element := func(j int) { access(j, first.Add(side.Offsets[j]), 0) }
	s.b.IfElse(side.LastRow.Lt(rows).And(side.LastCol.Lt(cols)), func() {
		for j := range radix {
			element(j)
		}
	}, func() {
		for j := range radix {
			s.b.If(places.Down[j].Lt(rows).And(places.Across[j].Lt(cols)), func() { element(j) })
		}
	})
}

func (s *pass) load(src *ir.Buffer, side *sideParams[ir.Word], position ir.Word) held {
	it := s.it
	row, col := s.place(s.origin.Add(position))
	row = it.Flip.NonZero().Select(kernels.ReverseBits(row, it.LogN), row).ShrBy(it.SrcShift).And(it.SrcMask)
	var loaded [radix]ir.Var[[]ir.Word]
	for j := range loaded {
		loaded[j] = ir.Let(s.b, make([]ir.Word, s.itemWords()))
	}
	s.visit(side, &it.Src, s.SrcRows, swap(row, it.SrcSwapped), col, func(j int, at ir.Word, offset int) { loaded[j].Set(src.LoadAt(at, offset)) })
	var items [radix][]ir.Word
	for j := range items {
		items[j] = loaded[j].Get()
	}
	return s.heldOf(items)
}

func (s *pass) store(dst *ir.Buffer, position ir.Word, x held) {
	row, col := s.place(s.origin.Add(position))
	s.visit(&s.p.Dst, &s.it.Dst, s.DstRows, swap(row, s.it.DstSwapped), col, func(j int, at ir.Word, offset int) { dst.StoreAt(at, offset, x.item(j)...) })
}
