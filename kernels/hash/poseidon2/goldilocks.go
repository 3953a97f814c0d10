package poseidon2

import (
	"slices"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/hashes"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels/arith/goldilocks"
	"github.com/starkgpu/starkgpu/kernels/arith/prime"
)

// arithmetic is [goldilocks.Unreduced64] or [goldilocks.ShortLimbs]. Products take
// reduced values, R, and the linear layers work on sums, S, that are reduced once.
type arithmetic[R, S any] interface {
	Lift(x goldilocks.Elem) S
	Widen(x R) S
	Add(x, y S) S
	Shl(x S, n int) S
	Reduce(x S) R
	Canonical(x S) goldilocks.Elem
	Mul(x, y R) R

	// The partial rounds keep each lane in a form of its own.
	Lane(x R) []ir.Word
	FromLane(lane []ir.Word) S
	Diffuse(lanes [][]ir.Word, diagonal []uint64) [][]ir.Word

	// A value goes round a loop as words, which checks its bounds.
	Words(x R) []ir.Word
	FromWords(words []ir.Word) R
	SumWords(x S) []ir.Word
	SumFromWords(words []ir.Word) S
}

// large is the permutation over Goldilocks.
type large[R, S any] struct {
	arithmetic[R, S]
	hashes.Shape
	b         *ir.Builder
	constants *ir.Buffer
}

func (p large[R, S]) permute(state State) State {
	input := apply(state, func(x prime.Elem) R { return p.Reduce(p.Lift(goldilocks.ElemOf(x))) })
	sums := rounds(p.b, p.Shape, p.external(input), p.fullRound, func(sums [][]ir.Word) [][]ir.Word {
		return apply(p.partialRounds(apply(apply(sums, p.SumFromWords), p.Reduce)), p.SumWords)
	})
	return apply(sums, func(x []ir.Word) prime.Elem { return p.Canonical(p.SumFromWords(x)).Words() })
}

func (p large[R, S]) fullRound(round ir.Word, sums [][]ir.Word) [][]ir.Word {
	shifted := make([]R, p.Width)
	for i, x := range sums {
		shifted[i] = p.addConstant(p.SumFromWords(x), round.Mul(ir.Const(p.Width)), i)
	}
	return p.external(p.sBoxes(shifted))
}

// sBoxes takes a few lanes from the front of the state and puts their S-boxes at
// the back, until it has come round. Unrolled, they outgrow the instruction cache.
func (p large[R, S]) sBoxes(state []R) []R {
	together := 4
	if !p.b.Target.WideMultiply { // a product is then three times as long
		together = 2
	}
	return apply(ir.Loop(p.b, ir.Const(0), ir.Const(len(state)/together), apply(state, p.Words), func(_ ir.Word, words [][]ir.Word) [][]ir.Word {
		x := apply(words, p.FromWords)
		return apply(slices.Concat(x[together:], apply(x[:together], p.sBox)), p.Words)
	}), p.FromWords)
}

func (p large[R, S]) partialRounds(state []R) []S {
	diagonal := engine.Cast[uint64](p.Diagonal[:p.Width])
	return apply(ir.Loop(p.b, ir.Const(0), ir.Const(p.PartialRounds), apply(state, p.Lane), func(round ir.Word, lanes [][]ir.Word) [][]ir.Word {
		lanes[0] = p.Lane(p.sBox(p.addConstant(p.FromLane(lanes[0]), round, p.FullRounds*p.Width)))
		return p.Diffuse(lanes, diagonal)
	}), p.FromLane)
}

// addConstant returns x plus round constant number at + offset.
func (p large[R, S]) addConstant(x S, at ir.Word, offset int) R {
	return p.Reduce(p.Add(x, p.Lift(goldilocks.ElemOf(p.constants.LoadAt(at, offset)))))
}

// sBox returns x^7.
func (p large[R, S]) sBox(x R) R {
	return p.FromWords(ir.Call(p.b, "power7", p.Words(x), func(words []ir.Word) []ir.Word {
		x := p.FromWords(words)
		x2 := p.Mul(x, x)
		return p.Words(p.Mul(p.Mul(x2, x), p.Mul(x2, x2)))
	}))
}

func (p large[R, S]) external(state []R) [][]ir.Word {
	return apply(external(p.M4, apply(state, p.Widen), p.Add, p.Shl), p.SumWords)
}
