package ntt_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/test/devicetest"
	"github.com/starkgpu/starkgpu/internal/test/model"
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

type (
	base  = field.Element
	koala = field.KoalaBear
	baby  = field.BabyBear
)

func randomDomain[F field.Base](r *rand.Rand, coset, reversed bool) ntt.DomainOf[F] {
	return dt.Domain[F](r, r.IntN(2) == 0, coset, reversed)
}

// eachField runs the instances of a generic test on every device.
func eachField(t *testing.T, tests ...func(t *testing.T, d *device.Device)) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		t.Parallel()
		for i, test := range tests {
			t.Run(fmt.Sprint(i), func(t *testing.T) { test(t, d) })
		}
	})
}

func each[K any](columns [][]K, f func([]K) []K) [][]K {
	mapped := make([][]K, len(columns))
	for i, c := range columns {
		mapped[i] = f(c)
	}
	return mapped
}

// checkBothWays compares Forward and Inverse with gnark-crypto, one in place and the other not.
func checkBothWays[K field.Value, F field.Base](t *testing.T, d *device.Device, r *rand.Rand, n, cols int, on ntt.DomainOf[F], o order, forwardInPlace bool) {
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
	eachField(t, testEverySize[base], testEverySize[koala], testEverySize[baby])
}

func testEverySize[F field.Base](t *testing.T, d *device.Device) {
	r, largest := dt.Rand(t), 18
	if dt.Hardware(d) {
		largest = 22
	}
	for logN := 0; logN <= largest; logN++ {
		for _, o := range orders {
			inPlace := r.IntN(2) == 0
			checkBothWays[F](t, d, r, 1<<logN, 1, randomDomain[F](r, true, o.values), o, inPlace)
			checkBothWays[F](t, d, r, 1<<logN, 1, randomDomain[F](r, false, o.values), o, !inPlace)
		}
	}
}

func TestColumnsAndExtensions(t *testing.T) {
	eachField(t, testColumns[base, base], testColumns[field.E2, base], testColumns[field.E3, base], testColumns[koala, koala],
		testColumns[field.KoalaBearE4, koala], testColumns[field.KoalaBearE6, koala], testColumns[baby, baby], testColumns[field.BabyBearE4, baby])
}

func testColumns[K field.Value, F field.Base](t *testing.T, d *device.Device) {
	r := dt.Rand(t)
	for logN := range 15 {
		for _, o := range orders {
			cols := 1 + (1+r.IntN(3+9000>>logN))/model.Degree[K]()
			checkBothWays[K](t, d, r, 1<<logN, cols, randomDomain[F](r, true, o.values), o, r.IntN(2) == 0)
		}
	}
	checkBothWays[K](t, d, r, 1<<17, 1, ntt.DomainOf[F]{}, orders[r.IntN(4)], true)
	if model.Degree[K]() == 1 {
		checkBothWays[K](t, d, r, 8, 100_000, ntt.DomainOf[F]{}, order{}, true)
	}
}

func TestPadding(t *testing.T) {
	eachField(t, testPadding[field.E3, base], testPadding[field.KoalaBearE6, koala], testPadding[field.BabyBearE4, baby])
}

func testPadding[K field.Value, F field.Base](t *testing.T, d *device.Device) {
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
				if !model.Small[F]() || r.IntN(2) == 0 { // the two small fields share the cases
					checkPadded[F, F](t, d, r, rows, 1<<logN, o)
				}
				if logN < 14 && r.IntN(4) == 0 {
					checkPadded[K, F](t, d, r, rows, 1<<logN, o)
				}
			}
		}
	}
}

func checkPadded[K field.Value, F field.Base](t *testing.T, d *device.Device, r *rand.Rand, rows, n int, o order) {
	t.Helper()
	on, cols := randomDomain[F](r, true, o.values), 1+r.IntN(2+5000/n)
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
	eachField(t, testExtend[field.E2, base], testExtend[field.KoalaBearE4, koala], testExtend[field.BabyBearE4, baby])
}

func testExtend[K field.Value, F field.Base](t *testing.T, d *device.Device) {
	r := dt.Rand(t)
	for _, size := range [][2]int{{1, 1}, {1, 8}, {2, 2}, {4, 64}, {16, 32}, {512, 4096}, {4096, 8192}, {8192, 8192}, {8192, 1 << 16}} {
		for _, o := range orders {
			from, to := randomDomain[F](r, r.IntN(2) == 0, o.coefficients), randomDomain[F](r, true, o.values)
			checkExtend[F](t, d, r, size[0], size[1], 3, from, to)
			checkExtend[K](t, d, r, size[0], size[1], 1, from, to)
		}
	}
	checkExtend[F](t, d, r, 1<<17, 1<<18, 1, ntt.DomainOf[F]{}, ntt.DomainOf[F]{Shift: model.Generator[F](), BitReversed: true})
	checkExtend[F](t, d, r, 8192, 1<<18, 1, ntt.DomainOf[F]{}, randomDomain[F](r, true, r.IntN(2) == 0))
	dst := dt.Poisoned[F](t, d, 4, 1)
	dt.Must(t, ntt.Extend(dst, dt.Upload(t, d, []F{}), ntt.DomainOf[F]{}, ntt.DomainOf[F]{}))
	dt.Holds(t, "the extension of no values", dst, make([]F, 4))
}

func checkExtend[K field.Value, F field.Base](t *testing.T, d *device.Device, r *rand.Rand, rows, n, cols int, from, to ntt.DomainOf[F]) {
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
