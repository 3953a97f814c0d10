package ntt_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/test/devicetest"
	"github.com/starkgpu/starkgpu/internal/test/model"
	"github.com/starkgpu/starkgpu/ntt"
	"github.com/starkgpu/starkgpu/poly"
)

// geometric is the polynomial with the coefficients ratio^i, whose values have a
// closed form. So columns of any length can be made and checked without a copy on the host.
type geometric[F field.Base] struct {
	ratio F
	rows  int
}

func (g geometric[F]) at(x F) F {
	one, q := model.New[F](1), model.Mul(g.ratio, x)
	if q == one {
		return model.New[F](uint64(g.rows))
	}
	return model.Mul(model.Sub(model.Pow(q, g.rows), one), model.Inverse(model.Sub(q, one)))
}

// checkLarge compares runs of rows from all over each column with the closed form,
// and then every coefficient that Inverse gives back, by their sum at a random point.
func checkLarge[F field.Base](t *testing.T, d *device.Device, r *rand.Rand, rows, n, cols int, on ntt.DomainOf[F], o order) {
	t.Helper()
	what := fmt.Sprintf("%d padded to %d x %d, %+v", rows, n, cols, o)
	values, coefficients := newMatrix[F](t, d, n, cols), newMatrix[F](t, d, n, cols)
	defer values.Close()
	defer coefficients.Close()
	src, polynomials := coefficients.Slice(0, rows), make([]geometric[F], cols)
	for col := range polynomials {
		polynomials[col] = geometric[F]{model.New[F](r.Uint64()), rows}
		dt.Must(t, field.Powers(src.Columns(col, col+1), model.New[F](1), polynomials[col].ratio))
	}
	if o.coefficients {
		dt.Must(t, ntt.BitReverse(src, src))
	}
	dt.Must(t, ntt.Forward(values, src, on, o.options()...))

	const run = 20
	starts := []int{0, n - run}
	for range 32 / cols {
		starts = append(starts, r.IntN(n-run))
	}
	for _, start := range starts {
		dt.Holds(t, fmt.Sprintf("%s, from row %d", what, start), values.Slice(start, start+run), dt.Tabulate(run, cols, func(row, col int) F {
			x, err := on.Point(n, start+row)
			dt.Must(t, err)
			return polynomials[col].at(x)
		})...)
	}

	dt.Must(t, ntt.Inverse(values, values, on, o.options()...))
	if o.coefficients {
		dt.Must(t, ntt.BitReverse(values, values))
	}
	sums, z := dt.Poisoned[F](t, d, 1, cols), model.New[F](r.Uint64())
	dt.Must(t, poly.Eval(sums, values, []F{z}))
	dt.Holds(t, "the inverse of "+what, sums, dt.Tabulate(1, cols, func(_, col int) F { return polynomials[col].at(z) })...)
}

func newMatrix[F field.Base](t *testing.T, d *device.Device, rows, cols int) *buffer.Buffer[F] {
	t.Helper()
	b, err := buffer.New[F](d, rows, cols)
	dt.Must(t, err)
	return b
}

func TestLongColumns(t *testing.T) { eachField(t, testLong[base], testLong[koala], testLong[baby]) }

func testLong[F field.Base](t *testing.T, d *device.Device) {
	// From 2^21 on, two steps have their twiddles paid for by earlier ones.
	smallest, largest := 21, 21
	if dt.Hardware(d) {
		largest = min(30, model.TwoAdicity[F]())
	}
	for n := 1 << smallest; n <= 1<<largest && 8*int64(n) <= d.Info().MaxColumnBytes; n *= 2 {
		t.Run(fmt.Sprint(n), func(t *testing.T) { checkLong[F](t, d, n) })
	}
}

func checkLong[F field.Base](t *testing.T, d *device.Device, n int) {
	r := dt.Rand(t)
	for i, o := range orders {
		// The planner knows no field, so on an interpreter the three share the orders out.
		if d.Info().Software && i%3 != map[int]int{32: 2, 24: 0, 27: 1}[model.TwoAdicity[F]()] {
			continue
		}
		checkLarge(t, d, r, n, n, 1, randomDomain[F](r, true, o.values), o)
		checkLarge(t, d, r, n>>(1+r.IntN(10)), n, 1, randomDomain[F](r, true, o.values), o)
		if dt.Hardware(d) {
			checkLarge(t, d, r, n, n, 1, randomDomain[F](r, false, o.values), o)
		}
	}
}

// TestSeveralAllocations passes 2^32 bytes on hardware.
func TestSeveralAllocations(t *testing.T) {
	dt.EachAndCramped(t, testSeveralAllocations[base])
	dt.EachAndCramped(t, testSeveralAllocations[koala])
}

func testSeveralAllocations[F field.Base](t *testing.T, d *device.Device) {
	n, cols := 1<<24, 40
	switch {
	case dt.Cramped(d):
		n, cols = 1<<16, 10
	case !dt.Hardware(d):
		t.Skip("too large for this device; the cramped ones take this path at a smaller size")
	}
	if model.Small[F]() {
		cols *= 2
	}
	r := dt.Rand(t)
	for _, o := range orders {
		checkLarge(t, d, r, n>>r.IntN(2), n, cols, randomDomain[F](r, true, o.values), o)
	}
}
