package vec

import (
	"math/bits"
	"slices"

	"github.com/starkgpu/starkgpu/internal/algebra"
	"github.com/starkgpu/starkgpu/internal/simd"
)

// vectors is a [Prime] that gives whole vectors to package simd, and what is left over to portable loops.
type vectors struct {
	Prime
	loops   simd.Loops
	of      *algebra.Prime
	modulus uint64
	digits  [4]algebra.Elem // 2^(32 j), as a stored word
	ones    []uint32
}

func newVectors(f *algebra.Prime, loops simd.Loops) *vectors {
	v := &vectors{Prime: portable(f), loops: loops, of: f, modulus: simd.Modulus(f)}
	for j := range v.digits {
		v.digits[j] = algebra.Elem(f.Value(f.Pow(f.New(1<<32), uint64(j))))
	}
	v.ones = slices.Repeat(f.Append(nil, f.One), 4*Run)
	return v
}

// whole returns how many vectors fit in so many words.
func (v *vectors) whole(words int) int { return words >> bits.TrailingZeros(uint(v.loops.VectorWords)) }

// run returns the number of words that it has done.
func (v *vectors) run(loop simd.Pointwise, k algebra.Elem, z, x, y []uint32) int {
	n := v.whole(len(z))
	if n > 0 {
		loop(v.modulus, uint64(k), &z[0], &x[:len(z)][0], &y[:len(z)][0], n)
	}
	return n * v.loops.VectorWords
}

func (v *vectors) Add(z, x, y []uint32) {
	if n := v.run(v.loops.Add, 0, z, x, y); n < len(z) {
		v.Prime.Add(z[n:], x[n:], y[n:])
	}
}

func (v *vectors) Sub(z, x, y []uint32) {
	if n := v.run(v.loops.Sub, 0, z, x, y); n < len(z) {
		v.Prime.Sub(z[n:], x[n:], y[n:])
	}
}

func (v *vectors) Mul(z, x, y []uint32) {
	if n := v.run(v.loops.Mul, 0, z, x, y); n < len(z) {
		v.Prime.Mul(z[n:], x[n:], y[n:])
	}
}

func (v *vectors) Scale(z, x []uint32, k algebra.Elem) {
	if n := v.run(v.loops.Scale, k, z, x, x); n < len(z) {
		v.Prime.Scale(z[n:], x[n:], k)
	}
}

func (v *vectors) AddScaled(z, y, x []uint32, k algebra.Elem) {
	if n := v.run(v.loops.AddScaled, k, z, x, y); n < len(z) {
		v.Prime.AddScaled(z[n:], y[n:], x[n:], k)
	}
}

func (v *vectors) Sum(x []uint32) (sum algebra.Elem) {
	for some := range slices.Chunk(x, len(v.ones)) {
		sum = v.of.Add(sum, v.Dot(some, v.ones[:len(some)]))
	}
	return sum
}

func (v *vectors) Dot(x, y []uint32) (sum algebra.Elem) {
	const fewest, most = 64, 1 << 24 // words: the first pays for reducing the digits, and the second cannot overflow them
	for len(x) >= fewest {
		n := v.whole(min(len(x), most))
		words := n * v.loops.VectorWords
		for j, digit := range v.loops.Dot(v.modulus, &x[0], &y[:words][0], n) {
			if digit >= v.of.Modulus {
				digit %= v.of.Modulus
			}
			sum = v.of.Add(sum, v.of.Mul(algebra.Elem(digit), v.digits[j]))
		}
		x, y = x[words:], y[words:]
	}
	if len(x) > 0 {
		sum = v.of.Add(sum, v.Prime.Dot(x, y))
	}
	return sum
}

func (v *vectors) direction(transposed bool) *simd.Butterflies {
	if transposed {
		return &v.loops.Merge
	}
	return &v.loops.Split
}

func (v *vectors) Butterflies(low, high, w []uint32, transposed bool) {
	n := v.whole(len(low))
	switch {
	case n == 0:
	case v.of.At(w, 0) == v.of.One: // in the first block of each level, and so in a tenth of a long transform
		v.loops.AddAndSub(v.modulus, &low[0], &high[:len(low)][0], n)
	default:
		v.direction(transposed).Long(v.modulus, &low[0], &high[:len(low)][0], &w[0], 1, n)
	}
	if n *= v.loops.VectorWords; n < len(low) {
		v.Prime.Butterflies(low[n:], high[n:], w, transposed)
	}
}

func (v *vectors) Level(x, factors []uint32, transposed bool) {
	vector, blocks := v.loops.VectorWords, len(factors)>>(v.of.Words-1)
	switch half := len(x) / blocks / 2; {
	case vector%half == 0 && len(x)%(2*vector) == 0:
		v.direction(transposed).Short(v.modulus, &x[0], &factors[0], v.whole(len(x))/2, 4*half)
	case half%vector == 0:
		v.direction(transposed).Long(v.modulus, &x[0], &x[half], &factors[0], blocks, v.whole(half))
	case half > vector:
		for i := range blocks {
			v.Butterflies(x[2*i*half:][:half], x[(2*i+1)*half:], factors[i*v.of.Words:], transposed)
		}
	default:
		v.Prime.Level(x, factors, transposed)
	}
}
