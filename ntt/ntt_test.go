package ntt_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/internal/devicetest/model"
	"github.com/starkgpu/starkgpu/ntt"
)

// order is that of the coefficients and of the values.
type order struct{ coefficients, values bool }

var orders = []order{{false, false}, {false, true}, {true, false}, {true, true}}

func (o order) options() []ntt.Option {
	if o.coefficients {
		return []ntt.Option{ntt.ReversedCoefficients()}
	}
	return nil
}

// randomDomain returns any odd power of a root, so that all eight roots of order 16 occur.
func randomDomain(r *rand.Rand, coset, reversed bool) ntt.Domain {
	on := ntt.Domain{BitReversed: reversed}
	if r.IntN(3) > 0 {
		on.Root.Exp(ntt.Plonky2Root(), big.NewInt(int64(r.Uint32()|1)))
	}
	if coset {
		on.Shift = field.NewElement(r.Uint64() | 1)
	}
	return on
}

func each[K any](columns [][]K, f func([]K) []K) [][]K {
	mapped := make([][]K, len(columns))
	for i, c := range columns {
		mapped[i] = f(c)
	}
	return mapped
}

// checkBothWays compares Forward and Inverse with gnark-crypto, one in place and the other not.
func checkBothWays[K field.Value](t *testing.T, d *device.Device, r *rand.Rand, n, cols int, on ntt.Domain, o order, forwardInPlace bool) {
	t.Helper()
	what := fmt.Sprintf("%T, %d x %d, %+v, on %v, forward in place %t", *new(K), n, cols, o, on, forwardInPlace)
	coefficients := dt.Matrix[K](r, n, cols)
	values := model.ColumnValues(coefficients, n, on)
	if o.coefficients {
		coefficients = each(coefficients, model.Reversed)
	}
	a, b := dt.Upload(t, d, coefficients...), dt.Poisoned[K](t, d, n, cols)
	defer a.Close()
	defer b.Close()
	between := b
	if forwardInPlace {
		between = a
	}
	dt.Must(t, ntt.Forward(between, a, on, o.options()...))
	dt.Holds(t, "Forward of "+what, between, values...)
	dt.Must(t, ntt.Inverse(b, between, on, o.options()...))
	dt.Holds(t, "Inverse of "+what, b, coefficients...)
}

// TestEverySize crosses every change of plan that gnark-crypto is quick enough to check.
func TestEverySize(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		t.Parallel()
		r, largest := dt.Rand(t), 18
		if dt.Hardware(d) {
			largest = 22
		}
		for logN := 0; logN <= largest; logN++ {
			for _, o := range orders {
				inPlace := r.IntN(2) == 0
				checkBothWays[field.Element](t, d, r, 1<<logN, 1, randomDomain(r, true, o.values), o, inPlace)
				checkBothWays[field.Element](t, d, r, 1<<logN, 1, randomDomain(r, false, o.values), o, !inPlace)
			}
		}
	})
}

func TestColumnsAndExtensions(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		t.Parallel()
		r := dt.Rand(t)
		for logN := range 15 {
			for _, o := range orders {
				cols := 2 + r.IntN(3+9000>>logN)
				checkBothWays[field.Element](t, d, r, 1<<logN, cols, randomDomain(r, true, o.values), o, r.IntN(2) == 0)
				checkBothWays[field.E2](t, d, r, 1<<logN, 1+cols/4, randomDomain(r, true, o.values), o, r.IntN(2) == 0)
				checkBothWays[field.E3](t, d, r, 1<<logN, 1+cols/4, randomDomain(r, true, o.values), o, r.IntN(2) == 0)
			}
		}
		checkBothWays[field.Element](t, d, r, 8, 100_000, ntt.Domain{}, order{}, true)
	})
}

func TestPadding(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		t.Parallel()
		r := dt.Rand(t)
		for _, logN := range []int{0, 1, 3, 4, 5, 8, 9, 12, 13, 14, 17} {
			for logRows := -1; logRows <= logN; logRows++ {
				if logN > 14 && logRows > 5 && logRows < logN-5 {
					continue
				}
				for _, o := range orders {
					rows := 1 << (logRows + 1) >> 1
					if !o.coefficients && r.IntN(2) == 0 {
						rows -= r.IntN(rows/2 + 1)
					}
					checkPadded[field.Element](t, d, r, rows, 1<<logN, o)
					if logN < 14 && r.IntN(4) == 0 {
						checkPadded[field.E3](t, d, r, rows, 1<<logN, o)
					}
				}
			}
		}
	})
}

func checkPadded[K field.Value](t *testing.T, d *device.Device, r *rand.Rand, rows, n int, o order) {
	t.Helper()
	on, cols := randomDomain(r, true, o.values), 1+r.IntN(2+5000/n)
	coefficients := dt.Matrix[K](r, rows, cols)
	want := model.ColumnValues(coefficients, n, on)
	if o.coefficients {
		coefficients = each(coefficients, model.Reversed)
	}
	dst, src := dt.Poisoned[K](t, d, n, cols), dt.Upload(t, d, coefficients...)
	defer dst.Close()
	dt.Must(t, ntt.Forward(dst, src, on, o.options()...))
	dt.Holds(t, fmt.Sprintf("%d x %d of %T padded to %d, %+v", rows, cols, *new(K), n, o), dst, want...)
}

func TestExtend(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		t.Parallel()
		r := dt.Rand(t)
		for _, size := range [][2]int{{1, 1}, {1, 8}, {2, 2}, {4, 64}, {16, 32}, {512, 4096}, {4096, 8192}, {8192, 8192}, {8192, 1 << 16}} {
			for _, o := range orders {
				from, to := randomDomain(r, r.IntN(2) == 0, o.coefficients), randomDomain(r, true, o.values)
				checkExtend[field.Element](t, d, r, size[0], size[1], 3, from, to)
				checkExtend[field.E2](t, d, r, size[0], size[1], 1, from, to)
			}
		}
		dst := dt.Poisoned[field.Element](t, d, 4, 1)
		dt.Must(t, ntt.Extend(dst, dt.Upload(t, d, []field.Element{}), ntt.Domain{}, ntt.Domain{}))
		dt.Holds(t, "the extension of no values", dst, make([]field.Element, 4))
	})
}

func checkExtend[K field.Value](t *testing.T, d *device.Device, r *rand.Rand, rows, n, cols int, from, to ntt.Domain) {
	t.Helper()
	coefficients := dt.Matrix[K](r, rows, cols)
	src := dt.Upload(t, d, model.ColumnValues(coefficients, rows, from)...)
	dst := src
	if n != rows {
		dst = dt.Poisoned[K](t, d, n, cols)
	}
	defer dst.Close()
	dt.Must(t, ntt.Extend(dst, src, from, to))
	dt.Holds(t, fmt.Sprintf("%T from %d on %v to %d on %v", *new(K), rows, from, n, to), dst, model.ColumnValues(coefficients, n, to)...)
}
