package circuit

import (
	"testing"

	"github.com/starkgpu/starkgpu/internal/spec"
)

func TestCommonSubexpressionsAreShared(t *testing.T) {
	b := NewBuilder()
	first := b.Apply(spec.Mul, b.Cell(0, 0, 3, 1), b.Cell(0, 1, 3, 0))
	size := b.Size()
	second := b.Apply(spec.Mul, b.Cell(0, 1, 3, 0), b.Cell(0, 0, 3, 1))
	if b.Size() != size {
		t.Errorf("y x after x y grew the circuit from %d to %d", size, b.Size())
	}
	if p := b.Finish([]Value{first, second}, 3); len(p.Loads.Moves) != 6 {
		t.Errorf("two cells of E3 take %d loads, want 6", len(p.Loads.Moves))
	}
}

func TestWeightedSumIsOneInstructionATerm(t *testing.T) {
	const columns = 100
	b := NewBuilder()
	alpha := b.Param(2)
	sum, power := Value{zero}, alpha
	for col := range columns {
		sum = b.Apply(spec.Add, sum, b.Apply(spec.Mul, power, b.Cell(0, col, 1, 0)))
		power = b.Apply(spec.Mul, power, alpha)
	}
	p := b.Finish([]Value{sum}, 2)
	if len(p.Code) != 2*columns || p.Registers > columns+4 {
		t.Errorf("%d instructions and %d registers, want %d and at most %d", len(p.Code), p.Registers, 2*columns, columns+4)
	}
}
