package hashes

import (
	"slices"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/poseidon2"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels/goldilocks"
)

// arithmetic is [goldilocks.Loose] or [goldilocks.Compact]. Products take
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

	Words(x R) []ir.Word
	FromWords(words []ir.Word) R
	SumWords(x S) []ir.Word
	SumFromWords(words []ir.Word) S
}

// roundConstants returns the table that poseidon2Permute reads.
func roundConstants(j *engine.Job, h spec.Hash) engine.View {
	constants := poseidon2.For(h).Constants
	key := engine.TableKey{Name: "poseidon2", Words: [6]uint64{uint64(h.Width())}}
	return j.Table(key, len(constants), 8, func(v engine.View) { engine.Put(j, v, constants) })
}

// poseidon2Permute returns the permutation of a state of plain values, two words each. Those it returns are below p.
func poseidon2Permute(b *ir.Builder, h spec.Hash, constants *ir.Buffer, state []ir.Word) []ir.Word {
	if b.Target.WideMultiply {
		return poseidon[goldilocks.Elem, goldilocks.LooseSum]{goldilocks.Loose{B: b}, b, poseidon2.For(h), constants}.permute(state)
	}
	return poseidon[goldilocks.Lazy, goldilocks.Lazy]{goldilocks.Compact{}, b, poseidon2.For(h), constants}.permute(state)
}

type poseidon[R, S any] struct {
	arithmetic[R, S]
	b         *ir.Builder
	instance  *poseidon2.Instance
	constants *ir.Buffer
}

// permute has one loop for both halves of the full rounds, so that their code is compiled once.
func (p poseidon[R, S]) permute(words []ir.Word) []ir.Word {
	width := p.instance.Width()
	sums := func(words []ir.Word) []S { return unflatten(words, width, p.SumFromWords) }
	input := unflatten(words, width, func(w []ir.Word) R { return p.Reduce(p.Lift(goldilocks.ElemOf(w))) })
	words = p.b.Fold(ir.Const(0), ir.Const(poseidon2.FullRounds), flatten(p.external(input), p.SumWords), func(round ir.Word, words []ir.Word) []ir.Word {
		words = p.b.When(round.Eq(ir.Const(poseidon2.FullRounds/2)), words, func() []ir.Word {
			return flatten(p.partialRounds(apply(sums(words), p.Reduce)), p.SumWords)
		})
		shifted := make([]R, width)
		for i, x := range sums(words) {
			shifted[i] = p.addConstant(x, round.Mul(ir.Const(width)), i)
		}
		return flatten(p.external(p.sBoxes(shifted)), p.SumWords)
	})
	return flatten(apply(sums(words), p.Canonical), goldilocks.Elem.Words)
}

// sBoxes takes a few lanes from the front of the state and puts their S-boxes at
// the back, until it has come round. Unrolled, they outgrow the instruction cache.
func (p poseidon[R, S]) sBoxes(state []R) []R {
	const together = 4
	words := p.b.Fold(ir.Const(0), ir.Const(len(state)/together), flatten(state, p.Words), func(_ ir.Word, words []ir.Word) []ir.Word {
		x := unflatten(words, len(state), p.FromWords)
		return flatten(slices.Concat(x[together:], apply(x[:together], p.sBox)), p.Words)
	})
	return unflatten(words, len(state), p.FromWords)
}

func (p poseidon[R, S]) partialRounds(state []R) []S {
	width := len(state)
	words := p.b.Fold(ir.Const(0), ir.Const(poseidon2.PartialRounds), flatten(state, p.Lane), func(round ir.Word, words []ir.Word) []ir.Word {
		lanes := unflatten(words, width, slices.Clone[[]ir.Word])
		lanes[0] = p.Lane(p.sBox(p.addConstant(p.FromLane(lanes[0]), round, poseidon2.FullRounds*width)))
		return slices.Concat(p.Diffuse(lanes, p.instance.Diagonal)...)
	})
	return unflatten(words, width, p.FromLane)
}

// addConstant returns x plus round constant number at + offset.
func (p poseidon[R, S]) addConstant(x S, at ir.Word, offset int) R {
	return p.Reduce(p.Add(x, p.Lift(goldilocks.ElemOf(p.constants.LoadAt(at, offset)))))
}

// sBox returns x^7.
func (p poseidon[R, S]) sBox(x R) R {
	return p.FromWords(p.b.Call("power7", p.Words(x), func(words []ir.Word) []ir.Word {
		x := p.FromWords(words)
		x2 := p.Mul(x, x)
		return p.Words(p.Mul(p.Mul(x2, x), p.Mul(x2, x2)))
	}))
}

// external multiplies each group of four lanes by M4, and adds to each lane the sum of its position over all groups.
func (p poseidon[R, S]) external(state []R) []S {
	var mixed []S
	var positions [4][]S
	for group := range slices.Chunk(apply(state, p.Widen), 4) {
		for i, y := range p.m4(group[0], group[1], group[2], group[3]) {
			mixed, positions[i] = append(mixed, y), append(positions[i], y)
		}
	}
	totals := apply(positions[:], p.sum)
	for i := range mixed {
		mixed[i] = p.Add(mixed[i], totals[i%4])
	}
	return mixed
}

func (p poseidon[R, S]) m4(a, b, c, d S) [4]S {
	add, shl := p.Add, p.Shl
	ab, cd := add(a, b), add(c, d)
	if p.instance.Horizen() { // rows 5713, 4611, 1357, 1146
		u, v := add(cd, shl(b, 1)), add(ab, shl(d, 1))
		second, fourth := add(u, shl(ab, 2)), add(v, shl(cd, 2))
		return [4]S{add(v, second), second, add(u, fourth), fourth}
	}
	all := add(ab, cd) // rows 2311, 1231, 1123, 3112
	u, v := add(all, b), add(all, d)
	return [4]S{add(u, ab), add(u, shl(c, 1)), add(v, cd), add(v, shl(a, 1))}
}

func (p poseidon[R, S]) sum(terms []S) S {
	total := terms[0]
	for _, x := range terms[1:] {
		total = p.Add(total, x)
	}
	return total
}

func apply[X, Y any](xs []X, f func(X) Y) (ys []Y) {
	for _, x := range xs {
		ys = append(ys, f(x))
	}
	return ys
}

func flatten[T any](xs []T, words func(T) []ir.Word) []ir.Word {
	return slices.Concat(apply(xs, words)...)
}

func unflatten[T any](words []ir.Word, n int, from func([]ir.Word) T) []T {
	return apply(slices.Collect(slices.Chunk(words, len(words)/n)), from)
}
