package vec

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/starkgpu/starkgpu/internal/algebra"
	"github.com/starkgpu/starkgpu/internal/simd"
)

// numbers are a field's stored words as integers, and the oracle's arithmetic on them.
type numbers struct {
	*algebra.Prime
	*rand.Rand
	p, inverseR *big.Int
}

func (n numbers) mod(x *big.Int) uint64    { return x.Mod(x, n.p).Uint64() }
func (n numbers) plus(x, y uint64) uint64  { return n.mod(new(big.Int).Add(integer(x), integer(y))) }
func (n numbers) minus(x, y uint64) uint64 { return n.mod(new(big.Int).Sub(integer(x), integer(y))) }

func (n numbers) times(x, y uint64) uint64 {
	product := new(big.Int).Mul(integer(x), integer(y))
	return n.mod(product.Mul(product, n.inverseR))
}

func integer(x uint64) *big.Int { return new(big.Int).SetUint64(x) }

// draw puts most words on a carry's boundary.
func (n numbers) draw(count int) (xs []uint64) {
	word := func() uint64 {
		return []uint64{0, 1, 2, 1<<31 - 1, 1 << 31, 1<<32 - 2, 1<<32 - 1, uint64(n.Uint32())}[n.IntN(8)]
	}
	for range count {
		xs = append(xs, []uint64{n.Uint64(), word()<<32 | word(), word(), n.Modulus - 1 - word()%3, n.Modulus/2 + word()%3}[n.IntN(5)]%n.Modulus)
	}
	return xs
}

// stored leaves a guard after the end of the slice, and starts it off any vector's alignment.
func (n numbers) stored(xs []uint64) []uint32 {
	words := make([]uint32, 2)
	for _, x := range xs {
		words = n.Append(words, algebra.Elem(x))
	}
	return append(words, guard)[2:len(words)]
}

const guard = 0xdeadbeef

func (n numbers) expect(t *testing.T, name string, got []uint32, want []uint64) {
	t.Helper()
	if !slices.Equal(got, n.stored(want)) || got[:len(got)+1][len(got)] != guard {
		t.Fatalf("%s of %d: got %x, want %x", name, len(want), got[:len(got)+1], want)
	}
}

// eachPath runs a test on the portable loops, gnark-crypto's, and those of every instruction set that this machine has.
func eachPath(t *testing.T, test func(*testing.T, Prime, numbers)) {
	for _, f := range []*algebra.Field{algebra.Goldilocks, algebra.KoalaBear, algebra.BabyBear} {
		paths := map[string]Prime{"portable": portable(f.Prime), "gnark": withoutSIMD(f)}
		for _, loops := range simd.LoopsOf(f.Prime) {
			paths[loops.Name] = newVectors(f.Prime, loops)
		}
		p := integer(f.Modulus)
		inverseR := new(big.Int).ModInverse(new(big.Int).Lsh(integer(1), uint(32*f.Words)), p)
		for name, path := range paths {
			t.Run(f.Family+"/"+name, func(t *testing.T) { test(t, path, numbers{f.Prime, rand.New(rand.NewPCG(1, 2)), p, inverseR}) })
		}
	}
}

func TestPointwise(t *testing.T) {
	eachPath(t, func(t *testing.T, f Prime, n numbers) {
		for length := range 130 {
			xs, ys, k := n.draw(length), n.draw(length), n.draw(1)[0]
			for name, op := range map[string]struct {
				run  func(z, x, y []uint32)
				want func(x, y uint64) uint64
			}{
				"Add": {f.Add, n.plus}, "Sub": {f.Sub, n.minus}, "Mul": {f.Mul, n.times},
				"Scale":     {func(z, x, _ []uint32) { f.Scale(z, x, algebra.Elem(k)) }, func(x, _ uint64) uint64 { return n.times(k, x) }},
				"AddScaled": {func(z, x, y []uint32) { f.AddScaled(z, y, x, algebra.Elem(k)) }, func(x, y uint64) uint64 { return n.plus(y, n.times(k, x)) }},
			} {
				want := make([]uint64, length)
				operands := [][]uint32{n.stored(xs), n.stored(ys), n.stored(want)}
				for i := range want {
					want[i] = op.want(xs[i], ys[i])
				}
				z := operands[length%3]
				op.run(z, operands[0], operands[1])
				n.expect(t, name, z, want)
			}
		}
	})
}

func TestSums(t *testing.T) {
	eachPath(t, func(t *testing.T, f Prime, n numbers) {
		for length := 1; length < 200; length++ {
			xs, ys := n.draw(length), n.draw(length)
			var sum, dot uint64
			for i := range xs {
				sum, dot = n.plus(sum, xs[i]), n.plus(dot, n.times(xs[i], ys[i]))
			}
			if x := n.stored(xs); uint64(f.Sum(x)) != sum || uint64(f.Dot(x, n.stored(ys))) != dot {
				t.Fatalf("the sum or dot product of %d is wrong", length)
			}
		}
		const long = 1<<24 + 77 // more than one call of the vector code takes
		largest := slices.Repeat(n.stored([]uint64{n.Modulus - 1}), long)
		if got := f.Dot(largest, largest); uint64(got) != n.times(long, 1) {
			t.Errorf("the longest dot product is %x", got)
		}
		if got := f.Sum(largest); uint64(got) != n.Modulus-long {
			t.Errorf("the longest sum is %x", got)
		}
	})
}

func TestLevels(t *testing.T) {
	eachPath(t, func(t *testing.T, f Prime, n numbers) {
		for _, half := range []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 80} {
			for _, blocks := range []int{1, 2, 3, 4, 8, 16, 48, 64} {
				for _, transposed := range []bool{false, true} {
					want, factors := n.draw(2*half*blocks), n.draw(blocks)
					if blocks > 1 {
						factors[1] = uint64(n.One)
					}
					x, y := n.stored(want), n.stored(want)
					for i := range half * blocks {
						w, a, b := factors[i/half], &want[i+i/half*half], &want[i+i/half*half+half]
						if transposed {
							*a, *b = n.plus(*a, *b), n.times(w, n.minus(*a, *b))
						} else {
							*a, *b = n.plus(*a, n.times(w, *b)), n.minus(*a, n.times(w, *b))
						}
					}
					f.Level(x, n.stored(factors), transposed)
					n.expect(t, fmt.Sprint("Level with halves of ", half), x, want)
					for i, words := 0, half*n.Words; i < blocks; i++ {
						f.Butterflies(y[2*i*words:][:words], y[(2*i+1)*words:], n.stored(factors[i:]), transposed)
					}
					n.expect(t, "Butterflies", y, want)
				}
			}
		}
	})
}
