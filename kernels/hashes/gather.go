package hashes

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels/goldilocks"
)

// gatherKernel collects the rows and digests of openings. Each thread moves one 64-bit lane.
type gatherKernel struct{}

type gatherParams[W ir.Param] struct {
	Lanes              W // in all
	Rows, Cols, Degree W // of what each pick takes
	Src                engine.Layout[W]
	Dst, DstRow        W // where the first row starts, and the distance to the next
}

func (gatherKernel) Build(b *ir.Builder) {
	p := ir.Params[gatherParams[ir.Word]](b)
	dst, src, picks := b.Data("dst", 2), b.Data("src", 2), b.Table("picks", 2)
	b.If(b.Global().Lt(p.Lanes), func() {
		element, term := b.Global().DivMod(p.Degree)
		line, col := element.DivMod(p.Cols)
		i, row := line.DivMod(p.Rows)
		pick := picks.Load(i)
		from := engine.Index(p.Src, pick[0].Add(row), col).Mul(p.Degree).Add(term)
		to := p.Dst.Add(pick[1]).Add(row.Mul(p.DstRow)).Add(col.Mul(p.Degree)).Add(term)
		dst.Store(to, src.Load(from)...)
	})
}

// Gather copies, for each pick, so many rows of src, row after row, to the lanes of dst.
func Gather(j *engine.Job, dst, src engine.View, rows int, picks []spec.Pick) {
	table, degree := engine.Constants(j, picks), goldilocks.Degree(src)
	for lo, hi := range engine.Pieces(src.Cols(), src.Cols(), src) {
		piece, lanes := src.Columns(lo, hi), len(picks)*rows*(hi-lo)*degree
		engine.Launch(j, gatherKernel{}, engine.Groups(lanes, ir.MaxThreads), &gatherParams[uint32]{
			uint32(lanes), uint32(rows), uint32(hi - lo), uint32(degree),
			piece.Layout(), dst.Layout().Offset + uint32(lo*degree), uint32(src.Cols() * degree),
		}, dst, piece, table)
	}
}
