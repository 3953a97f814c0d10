package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels"
)

// termsKernel moves Elems between columns of Values and a base column for each of their terms.
type termsKernel struct{}

type termsParams[W ir.Param] struct {
	Grid   kernels.Grid[W] // of the Values' Elems, so that each is reached by neighbouring threads
	Values engine.Layout[W]
	Terms  [maxDegree]engine.Layout[W]
	Degree W
	Given  W // the terms that have a column; the others are zero
	Splits W // otherwise it joins
}

const maxDegree = 3

func (termsKernel) Build(b *ir.Builder) {
	p := ir.Params[termsParams[ir.Word]](b)
	values := b.Data("values", 2)
	var terms [maxDegree]*ir.Buffer
	for k := range terms {
		terms[k] = b.Data("term", 2)
	}
	at := func(c kernels.Cell) ir.Word {
		return p.Values.Offset.Add(c.Col.Mul(p.Values.Stride)).Mul(p.Degree).Add(c.Row)
	}
	inTerm := func(c kernels.Cell, access func(term *ir.Buffer, i ir.Word)) {
		row, which := c.Row.DivMod(p.Degree)
		for k, term := range terms {
			b.If(which.Eq(ir.Const(k)).And(which.Lt(p.Given)), func() { access(term, engine.Index(p.Terms[k], row, c.Col)) })
		}
	}
	b.IfElse(p.Splits.NonZero(), func() {
		kernels.EachCell(b, p.Grid, cellsPerThread(1), func(c kernels.Cell) []ir.Word { return values.Load(at(c)) },
			func(c kernels.Cell, x []ir.Word) { inTerm(c, func(term *ir.Buffer, i ir.Word) { term.Store(i, x...) }) })
	}, func() {
		kernels.EachCell(b, p.Grid, cellsPerThread(1), func(c kernels.Cell) []ir.Word {
			x := b.Vars(Elem{}.Words())
			inTerm(c, func(term *ir.Buffer, i ir.Word) { x.Set(term.Load(i)) })
			return x.Get()
		}, func(c kernels.Cell, x []ir.Word) { values.Store(at(c), x...) })
	})
}

// Split sets column c*degree + k of dst to term k of column c of src.
func Split(j *engine.Job, dst, src engine.View) { moveTerms(j, src, dst, true) }

// Join undoes Split. If src has fewer columns for each of dst's, the higher terms become zero.
func Join(j *engine.Job, dst, src engine.View) { moveTerms(j, dst, src, false) }

func moveTerms(j *engine.Job, values, terms engine.View, splits bool) {
	given := terms.Cols() / values.Cols()
	p := termsParams[uint32]{Degree: uint32(Degree(values)), Given: uint32(given), Splits: Flag(splits)}
	for col, n := 0, 0; col < values.Cols(); col += n {
		// The terms of one column may lie in several allocations.
		n = max(1, min(values.Run(col), terms.Run(col*given)/given))
		var bound [maxDegree]engine.View
		for k := range bound {
			first := col*given + min(k, given-1)
			bound[k] = terms.Columns(first, first+(n-1)*given+1)
			p.Terms[k] = bound[k].Layout()
			p.Terms[k].Stride *= uint32(given)
		}
		part := values.Columns(col, col+n)
		grid, groups := kernels.NewGrid(part.Rows()*Degree(part), n, cellsPerThread(1)*ir.MaxThreads)
		p.Grid, p.Values = grid, part.Layout()
		engine.Launch(j, termsKernel{}, groups, &p, part, bound[0], bound[1], bound[2])
	}
}
