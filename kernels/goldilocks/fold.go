package goldilocks

import (
	"slices"

	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels"
)

// foldKernel gives each thread a row of a spec.Fold. In bit-reversed order its
// inputs are the leaves of a binary tree, which it walks with a stack: after leaf
// i, it folds once for each trailing 1 of i.
type foldKernel variant

type foldParams[W ir.Param] struct {
	Challenges    [spec.MaxFoldBits]scalar[W]
	Turns         [1 << (spec.MaxFoldBits - 1)]scalar[W]
	Scale         Element[W]
	Grid          kernels.Grid[W]
	Dst, Src      engine.Layout[W]
	Bits, LowBits W
	Reversed      W
}

func (k foldKernel) Build(b *ir.Builder) {
	p := ir.Params[foldParams[ir.Word]](b)
	dst, src, reciprocals := b.Data("dst", 2), b.Data("src", 2), b.Table("reciprocals", 2)
	f, one := NewField(b, variant(k).degree()), ir.Const(1)
	kernels.EachCell(b, p.Grid, 1, func(c kernels.Cell) Value {
		input := func(i ir.Word) ir.Word {
			j := i.ReverseBits().ShrBy(ir.Const(32).Sub(p.Bits))
			return p.Reversed.NonZero().Select(c.Row.ShlBy(p.Bits).Add(i), c.Row.Add(j.Mul(p.Grid.Rows)))
		}
		first := f.Base.point(reciprocals, p.LowBits, input(ir.Const(0)))
		words := 2 * f.Degree
		stack := b.Vars(make([]ir.Word, spec.MaxFoldBits*words))

		b.For(ir.Const(0), one.ShlBy(p.Bits), func(i ir.Word) {
			right, level := b.Vars(f.Words(Load(src, engine.Index(p.Src, input(i), c.Col), f.Degree))), b.Var(ir.Const(0))
			// The product of these two is 1/x for the left one of the next pair.
			u, v := b.Vars(first.Words()), b.Vars(ir.ParamAt(p.Turns[:], i.Shr(1))[0].Words())
			b.While(func() ir.Bool { return i.ShrBy(level.Get()).Low(1).NonZero() }, func() {
				held, inverse := stack.Get(), f.Base.Mul(ElemOf(u.Get()), ElemOf(v.Get()))
				x, y := f.FromWords(held[:words]), f.FromWords(right.Get())
				odd := f.Mul(f.Sub(x, y), Value{inverse})
				right.Set(f.Words(f.Add(f.Add(x, y), f.Mul(odd, f.param(ir.ParamAt(p.Challenges[:], level.Get()))))))
				stack[:len(stack)-words].Set(held[words:])
				// The result lies at x^2, so its left neighbour lies at -x^2.
				u.Set(inverse.Words())
				v.Set(f.Base.Neg(inverse).Words())
				level.Set(level.Get().Add(one))
			})
			stack.Set(slices.Concat(right.Get(), stack.Get())[:len(stack)])
		})
		return f.Mul(f.FromWords(stack[:words].Get()), Value{p.Scale})
	}, func(c kernels.Cell, x Value) { Store(dst, c.In(p.Dst), x) })
}

// Fold sets dst to the fold of src.
func Fold[K arith.Value](j *engine.Job, dst, src engine.View, f spec.Fold[K]) {
	reciprocals, lowBits := pointTable(j, f.Reciprocals, spec.Log(src.Rows()))
	p := foldParams[uint32]{Scale: Param(f.Scale), Bits: uint32(f.Bits), LowBits: lowBits, Reversed: Flag(f.Reciprocals.BitReversed)}
	for level, challenge := range f.Challenges {
		p.Challenges[level] = scalarOf(challenge)
	}
	for k, turn := range f.Turns {
		p.Turns[k] = scalarOf(turn)
	}
	for lo, hi := range engine.Pieces(dst.Cols(), dst.Cols(), dst, src) {
		to, from := dst.Columns(lo, hi), src.Columns(lo, hi)
		grid, groups := kernels.NewGrid(to.Rows(), to.Cols(), ir.MaxThreads)
		p.Grid, p.Dst, p.Src = grid, to.Layout(), from.Layout()
		engine.Launch(j, foldKernel(variantOf(0, Degree(dst), 0)), groups, &p, to, from, reciprocals)
	}
}
