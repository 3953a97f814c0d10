package poseidon2

// grain is the shift register from which the Poseidon papers draw their
// constants. It holds 80 bits, the oldest first.
type grain []uint64

// newGrain seeds the register with the description of an instance.
func newGrain(width int) *grain {
	const primeField, powerSBox, fieldBits, filler = 1, 0, 64, 1<<30 - 1
	g := new(grain)
	for _, field := range []struct{ value, bits int }{
		{primeField, 2}, {powerSBox, 4}, {fieldBits, 12}, {width, 12}, {FullRounds, 10}, {PartialRounds, 10}, {filler, 30},
	} {
		for i := field.bits - 1; i >= 0; i-- {
			*g = append(*g, uint64(field.value>>i&1))
		}
	}
	for range 160 {
		g.step()
	}
	return g
}

func (g *grain) step() uint64 {
	b := *g
	next := b[0] ^ b[13] ^ b[23] ^ b[38] ^ b[51] ^ b[62]
	*g = append(b[1:], next)
	return next
}

// bit returns the second bit of the next pair whose first is set.
func (g *grain) bit() uint64 {
	for {
		if keep, b := g.step(), g.step(); keep == 1 {
			return b
		}
	}
}

// elements returns the next n numbers of 64 bits, most significant first, that are below p.
func (g *grain) elements(n int) (xs []uint64) {
	for len(xs) < n {
		var x uint64
		for range 64 {
			x = x<<1 | g.bit()
		}
		if x < P {
			xs = append(xs, x)
		}
	}
	return xs
}
