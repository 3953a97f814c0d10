package goldilocks

import (
	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels"
)

// pointTable holds the Factors of a domain, the 2^lowBits low ones first.
func pointTable(j *engine.Job, d spec.Domain, logN int) (table engine.View, lowBits uint32) {
	key := engine.TableKey{Name: "points", Words: [6]uint64{d.Root[0], uint64(logN), uint64(Flag(d.BitReversed))}}
	return j.Table(key, 1<<(logN/2)+1<<(logN-logN/2), fr.Bytes, func(table engine.View) {
		low, high := d.Factors(logN)
		engine.Put(j, table, append(low, high...))
	}), uint32(logN / 2)
}

// point reads a pointTable.
func (f Base) point(table *ir.Buffer, lowBits, row ir.Word) Elem {
	low := ir.Const(1).ShlBy(lowBits)
	return f.Mul(ElemOf(table.Load(row.And(low.Sub(ir.Const(1))))), ElemOf(table.Load(low.Add(row.ShrBy(lowBits)))))
}

// linesKernel writes in each column the values of a spec.Line on a subgroup.
type linesKernel variant

type linesParams[W ir.Param] struct {
	Grid              kernels.Grid[W]
	Dst               engine.Layout[W]
	FirstRow, LowBits W
}

// lineValues is the size of a line on the device: its slope, its offset, and 1 or 0 for MarksRoot.
const lineValues = 3

func (k linesKernel) Build(b *ir.Builder) {
	p := ir.Params[linesParams[ir.Word]](b)
	dst, lines, points := b.Data("dst", 2), b.Table("lines", 2), b.Table("points", 2)
	f := NewField(b, variant(k).degree())
	kernels.EachCell(b, p.Grid, cellsPerThread(f.Degree), func(c kernels.Cell) Value {
		line := func(i int) Value { return Load(lines, c.Col.Mul(ir.Const(lineValues)).Add(ir.Const(i)), f.Degree) }
		x := f.Base.point(points, p.LowBits, p.FirstRow.Add(c.Row))
		y, mark := f.Sub(f.Mul(line(0), Value{x}), line(1)), line(2)
		return f.Select(f.IsZero(mark), y, f.Select(f.IsZero(y), mark, f.Zero()))
	}, func(c kernels.Cell, y Value) { Store(dst, c.In(p.Dst), y) })
}

// invertLines sets column c of dst, which lies in one allocation, to the inverses
// of lines[c] at the points of a subgroup, from firstRow on.
func invertLines[K arith.Value](j *engine.Job, dst engine.View, lines []spec.Line[K], d spec.Domain, logN, firstRow int) {
	values := make([]K, 0, lineValues*len(lines))
	for _, line := range lines {
		var mark K
		if line.MarksRoot {
			mark = arith.One[K]()
		}
		values = append(values, line.Slope, line.Offset, mark)
	}
	points, lowBits := pointTable(j, d, logN)
	grid, groups := kernels.NewGrid(dst.Rows(), dst.Cols(), cellsPerThread(Degree(dst))*ir.MaxThreads)
	engine.Launch(j, linesKernel(variantOf(0, Degree(dst), 0)), groups,
		&linesParams[uint32]{grid, dst.Layout(), uint32(firstRow), lowBits}, dst, engine.Constants(j, values), points)
	BatchInvert(j, dst, dst)
}
