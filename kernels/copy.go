package kernels

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
)

// items returns the widest access, in words, that divides an element of v, and
// how many of those an element takes.
func items(v engine.View) (width, perElement int) {
	if v.ElementBytes()%8 == 0 {
		return 2, v.ElementBytes() / 8
	}
	return 1, v.ElementBytes() / 4
}

func scaled(l engine.Layout[uint32], by int) engine.Layout[uint32] {
	return engine.Layout[uint32]{Offset: l.Offset * uint32(by), Stride: l.Stride * uint32(by)}
}

type copyKernel struct{ width uint8 }

type copyParams[W ir.Param] struct {
	Grid     Grid[W]
	Dst, Src engine.Layout[W]
	SrcRows  W // the rest of Dst becomes zero
}

const copiesPerThread = 4

func (k copyKernel) Build(b *ir.Builder) {
	p := ir.Params[copyParams[ir.Word]](b)
	dst, src := b.Data("dst", int(k.width)), b.Data("src", int(k.width))
	EachCell(b, p.Grid, copiesPerThread, func(c Cell) []ir.Word {
		return b.When(c.Row.Lt(p.SrcRows), make([]ir.Word, k.width), func() []ir.Word { return src.Load(c.In(p.Src)) })
	}, func(c Cell, words []ir.Word) { dst.Store(c.In(p.Dst), words...) })
}

// Copy sets dst to src, cut short or padded with zeros to dst's rows. Their
// elements are of one size, and a src of one column stands for all.
func Copy(j *engine.Job, dst, src engine.View) {
	if dst.Empty() || dst.Same(src) {
		return
	}
	if src.Empty() {
		src = dst.Slice(0, 0) // which has an allocation to bind
	}
	width, per := items(dst)
	for lo, hi := range engine.Pieces(dst.Cols(), dst.Cols(), dst, src) {
		to, from := dst.Columns(lo, hi), src.Operand(lo, hi)
		grid, groups := NewGrid(to.Rows()*per, hi-lo, copiesPerThread*ir.MaxThreads)
		engine.Launch(j, copyKernel{uint8(width)}, groups, &copyParams[uint32]{
			grid, scaled(to.Layout(), per), scaled(from.Layout(), per), uint32(from.Rows() * per),
		}, to, from)
	}
}

// Zero fills dst with zeros.
func Zero(j *engine.Job, dst engine.View) { Copy(j, dst, engine.View{}) }
