package poseidon2

import (
	"math/bits"

	"github.com/starkgpu/starkgpu/internal/hashes"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels/arith/monty31"
	"github.com/starkgpu/starkgpu/kernels/arith/prime"
)

// small is the permutation over a 31-bit field.
type small struct {
	hashes.Shape
	f         monty31.Field
	constants *ir.Buffer
}

func newSmall(f monty31.Field, s hashes.Shape) small { return small{s, f, f.B.Table("constants", 4)} }

func (p small) permute(state State) State {
	x := rounds(p.f.B, p.Shape, p.external(ir.Words(state)), p.fullRound, func(x []ir.Word) []ir.Word {
		return ir.Loop(p.f.B, ir.Const(0), ir.Const(p.PartialRounds), x, p.partialRound)
	})
	return apply(x, func(x ir.Word) prime.Elem { return prime.Elem{x} })
}

func (p small) fullRound(round ir.Word, x []ir.Word) []ir.Word {
	for i := 0; i < p.Width; i += 4 {
		for k, c := range p.constants.LoadAt(round.Mul(ir.Const(p.Width/4)), i/4) {
			x[i+k] = p.sBox(p.f.Add(x[i+k], c))
		}
	}
	return p.external(x)
}

func (p small) partialRound(round ir.Word, x []ir.Word) []ir.Word {
	x[0] = p.sBox(p.f.Add(x[0], p.constants.LoadAt(round, p.FullRounds*p.Width/4)[0]))
	total := p.f.Add(sum(x[1:], p.f.Add), x[0]) // lane 0 is the last to be ready
	for i := range x {
		x[i] = p.f.AddMultiple(total, x[i], p.Diagonal[i])
	}
	return x
}

// sBox returns x^degree, by squaring and multiplying. Only a square needs both its factors reduced.
func (p small) sBox(x ir.Word) ir.Word {
	power := x
	for degree, bit := p.Degree(), bits.Len(uint(p.Degree()))-2; bit >= 0; bit-- {
		if degree>>bit&1 == 1 {
			power = p.f.Mul(p.f.LooseMul(power, power), x)
		} else {
			power = p.f.Mul(power, power)
		}
	}
	return power
}

func (p small) external(x []ir.Word) []ir.Word {
	add := p.f.Add
	if p.Degree() > 3 { // cubes leave the units that multiply time to add as well
		add = p.f.AddAside
	}
	return external(p.M4, x, add, func(x ir.Word, n int) ir.Word { return p.f.Times(x, 1<<n) })
}
