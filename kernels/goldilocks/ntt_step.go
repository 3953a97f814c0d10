package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels/limb"
)

// A step multiplies a thread's elements by twiddles, and transforms each 2^levels
// adjacent ones by the powers of 2 that are roots of unity of that order. The
// results come in bit-reversed order.
//
// Each kind has code of its own, because skipping work costs a move for each limb.
type stepKind uint32

const (
	noStep    stepKind = iota
	fullStep           // four levels
	bareStep           // four levels, and twiddles that are all 1
	shortStep          // up to three levels, with or without twiddles
)

func (s *pass) step(x ir.Vars, phase *phaseParams[ir.Word], w twiddleReader) {
	b := s.b
	is := func(kind stepKind) ir.Bool { return phase.Step.Eq(ir.Const(kind)) }
	b.IfElse(is(fullStep), func() {
		x.Set(radix16(heldOf(x.Get()), w.multiplier(s.f), s.f.reduceProducts).words())
	}, func() {
		b.IfElse(is(bareStep), func() {
			x.Set(radix16(heldOf(x.Get()), func(_ int, x Elem) Lazy { return Unpack(x) }, Lazy.Reduce).words())
		}, func() {
			b.If(is(shortStep), func() { x.Set(s.short(heldOf(x.Get()), phase, w).words()) })
		})
	})
}

// radix16 is two rounds of radix 4, each taken four elements at a time. Products,
// sums and reductions load different units of a core, and this order mixes them.
func radix16(x held, times multiplier, reduce func(Lazy) Elem) held {
	var y [radix]Lazy
	for first := range 4 {
		for j := first; j < radix; j += 4 {
			y[j] = times(j, x[j])
		}
		butterfly(y[:], first, 4)
		butterfly(y[:], first+4, 4)
		butterfly(y[:], first, 3)
		butterfly(y[:], first+8, 3)
	}
	for first := 0; first < radix; first += 4 {
		butterflies(butterflies(y[first:first+4], 2), 1)
		for j := first; j < first+4; j++ {
			x[j] = reduce(y[j])
		}
	}
	return x
}

// short takes eight elements at a time, which leaves registers for the moves.
func (s *pass) short(x held, phase *phaseParams[ir.Word], w twiddleReader) held {
	const half = radix / 2
	for first := 0; first < radix; first += half {
		products := func(times multiplier) func() []limb.Int {
			return func() []limb.Int {
				y := make([]Lazy, half)
				for j := range y {
					y[j] = times(first+j, x[first+j])
				}
				return limbsOf(y)
			}
		}
		limbs := limb.Either(s.b, phase.Twiddles.NonZero(), 4*half, products(w.multiplier(s.f)), products(s.f.timesOne))
		for level := registerBits - 1; level > 0; level-- {
			limbs = limb.When(s.b, ir.Const(level).Le(phase.Levels), limbs, func() []limb.Int {
				return limbsOf(butterflies(lazyOf(limbs), level))
			})
		}
		for j, sum := range lazyOf(limbs) {
			x[first+j] = s.f.reduceProducts(sum)
		}
	}
	return x
}

// butterfly takes (a, b) to (a + b, (a - b) w^i), where a = y[j] is element i of a
// run of 2^level, b is half a run after it, and w = 2^(192 / 2^level).
func butterfly(y []Lazy, j, level int) {
	half := 1 << (level - 1)
	a, b, exponent := y[j], y[j+half], j%half*96/half
	y[j], y[j+half] = a.Add(b), a.SubTimesB(b, exponent/limbBits)
	if rest := exponent % limbBits; rest != 0 {
		y[j+half] = y[j+half].Shl(rest)
	}
}

// butterflies makes all those of a level, and returns y.
func butterflies(y []Lazy, level int) []Lazy {
	for j := range y {
		if j>>(level-1)&1 == 0 {
			butterfly(y, j, level)
		}
	}
	return y
}

func limbsOf(y []Lazy) (limbs []limb.Int) {
	for _, sum := range y {
		limbs = append(limbs, sum[:]...)
	}
	return limbs
}

func lazyOf(limbs []limb.Int) (y []Lazy) {
	for ; len(limbs) > 0; limbs = limbs[4:] {
		y = append(y, Lazy(limbs))
	}
	return y
}
