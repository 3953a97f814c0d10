package goldilocks

import (
	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels"
)

// strideKernel sums every Step-th Elem of a column from the top down, which
// divides by x^n - 1. A thread takes one residue modulo Step, and a chunk of its
// rows. The work is linear, so one kernel serves all degrees.
type strideKernel struct{}

type strideParams[W ir.Param] struct {
	Grid                      kernels.Grid[W] // a row for each residue of each chunk, as in Carries and Totals
	Dst, Src, Carries, Totals engine.Layout[W]
	Rows, Step                W
	Writes, Carried, Totalled W // which of Dst, Carries and Totals it uses
}

const strideChunk = 32

func (strideKernel) Build(b *ir.Builder) {
	p := ir.Params[strideParams[ir.Word]](b)
	dst, src, carries, totals := b.Data("dst", 2), b.Data("src", 2), b.Data("carries", 2), b.Data("totals", 2)
	f, c, one := NewField(b, 1), kernels.CellAt(b, p.Grid, 1, ir.Const(0)), ir.Const(1)
	b.If(c.Inside, func() {
		chunk, residue := c.Row.DivMod(p.Step)
		lowest := chunk.Mul(ir.Const(strideChunk)).Mul(p.Step).Add(residue)
		steps, _ := p.Rows.Add(p.Step).Sub(one).Sub(lowest).DivMod(p.Step)
		steps = steps.Min(ir.Const(strideChunk))
		carry := f.when(p.Carried.NonZero(), f.Zero(), func() Value { return Load(carries, c.In(p.Carries), 1) })
		total := f.iterate(ir.Const(0), steps, carry, func(i ir.Word, above Value) Value {
			row := lowest.Add(steps.Sub(one).Sub(i).Mul(p.Step))
			x := Load(src, engine.Index(p.Src, row, c.Col), 1)
			b.If(p.Writes.NonZero(), func() { Store(dst, engine.Index(p.Dst, row, c.Col), above) })
			return f.Add(above, x)
		})
		b.If(p.Totalled.NonZero(), func() { Store(totals, c.In(p.Totals), total) })
	})
}

// elemLayout is the layout of v's Elems.
func elemLayout(v engine.View) engine.Layout[uint32] {
	l, degree := v.Layout(), uint32(Degree(v))
	return engine.Layout[uint32]{Offset: l.Offset * degree, Stride: l.Stride * degree}
}

// sumStrides launches strideKernel on views in one allocation each. Any but src may be the zero View.
func sumStrides(j *engine.Job, dst, src, carries, totals engine.View, n int) {
	step := n * Degree(src)
	grid, groups := kernels.NewGrid(step*engine.Groups(engine.Groups(src.Rows(), n), strideChunk), src.Cols(), ir.MaxThreads)
	p := strideParams[uint32]{Grid: grid, Src: elemLayout(src), Rows: uint32(src.Rows() * Degree(src)), Step: uint32(step)}
	optional := func(v engine.View, layout *engine.Layout[uint32], used *uint32) engine.View {
		if v.Empty() {
			return src
		}
		*layout, *used = elemLayout(v), 1
		return v
	}
	dst, carries, totals = optional(dst, &p.Dst, &p.Writes), optional(carries, &p.Carries, &p.Carried), optional(totals, &p.Totals, &p.Totalled)
	engine.Launch(j, strideKernel{}, groups, &p, dst, src, carries, totals)
}

// DivVanishing divides src, of more than n rows, by x^n - 1. The quotient has
// src's rows, and the remainder has n or is the zero View.
func DivVanishing(j *engine.Job, quotient, remainder, src engine.View, n int) {
	chunks := engine.Groups(engine.Groups(src.Rows(), n), strideChunk)
	for lo, hi := range engine.Pieces(src.Cols(), src.Cols(), quotient, remainder, src) {
		q, f := quotient.Columns(lo, hi), src.Columns(lo, hi)
		var r, none engine.View
		if !remainder.Empty() {
			r = remainder.Columns(lo, hi)
		}
		if chunks == 1 {
			sumStrides(j, q, f, none, r, n)
			continue
		}
		j.Scope(func() {
			totals := j.Scratch(chunks*n, hi-lo, f.ElementBytes())
			sumStrides(j, none, f, none, totals, n)
			DivVanishing(j, totals, r, totals, n)
			sumStrides(j, q, f, totals, none, n)
		})
	}
}

// DivVanishingValues divides each row of src by the value there of v, which has no root on the domain.
func DivVanishingValues(j *engine.Job, dst, src engine.View, v spec.Vanishing) {
	inverses := j.Scratch(1<<v.LogPeriod, 1, fr.Bytes)
	invertLines(j, inverses, []spec.Line[fr.Element]{v.Line}, v.Powers, v.LogPeriod, 0)
	pointwise(j, 1, dst, src, inverses, &pointwiseParams[uint32]{Operator: uint32(spec.Mul), Shift: uint32(v.Repeat), Mask: 1<<v.LogPeriod - 1})
}
