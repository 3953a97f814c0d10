package ntt_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/test/devicetest"
	"github.com/starkgpu/starkgpu/internal/test/model"
	kernel "github.com/starkgpu/starkgpu/kernels/ntt"
	"github.com/starkgpu/starkgpu/ntt"
	"github.com/starkgpu/starkgpu/poly"
)

// TestSpecialisedPasses takes short columns through the kernels of large jobs.
func TestSpecialisedPasses(t *testing.T) {
	kernel.SpecialiseAll(t)
	dt.Each(t, func(t *testing.T, d *device.Device) {
		if d.Info().Backend == "cpu" {
			t.Skip("it has no kernels")
		}
		r := dt.Rand(t)
		for logN := 12; logN <= 15; logN++ { // each length of the short digit
			checkExtension[field.Element, field.Element](t, d, r, logN)
			checkExtension[field.KoalaBear, field.KoalaBear](t, d, r, logN)
		}
		checkExtension[field.KoalaBear, field.KoalaBear](t, d, r, 17) // whose last pass has three steps
		checkExtension[field.E3, field.Element](t, d, r, 13)
		checkExtension[field.KoalaBearE6, field.KoalaBear](t, d, r, 13)
		checkExtension[field.BabyBearE4, field.BabyBear](t, d, r, 14)
		checkInverse[field.Element](t, d, r)
		for _, lengths := range [][2]int{{3001, 2500}, {4096, 4096}, {1 << 13, 1 << 10}, {1<<14 + 1, 64}, {1<<15 + 3, 1}} {
			checkProduct[field.Element](t, d, r, lengths[0], lengths[1])
		}
		checkProduct[field.BabyBear](t, d, r, 3001, 2048)
	})
}

func checkExtension[K field.Value, F field.Base](t *testing.T, d *device.Device, r *rand.Rand, logN int) {
	t.Helper()
	rows, n := 1<<logN, 1<<(logN+r.IntN(3))
	from, to := dt.Domain[F](r, true, false, logN%4 == 3), dt.Domain[F](r, true, true, logN%2 == 1)
	coefficients := dt.Matrix[K](r, rows, 2)
	dst, src := dt.Blank[K](t, d, n, 2), dt.Frame(t, d, rows, model.ColumnValues(coefficients, rows, from)...)
	dt.Must(t, ntt.Extend(dst.Buffer, src.Buffer, from, to))
	dst.Holds(t, fmt.Sprintf("%T from %d on %v to %d on %v", *new(K), rows, from, n, to), model.ColumnValues(coefficients, n, to)...)
}

// checkInverse is on a coset, which ends with a scaling.
func checkInverse[F field.Base](t *testing.T, d *device.Device, r *rand.Rand) {
	t.Helper()
	const n = 1 << 13
	on, coefficients := dt.Domain[F](r, false, true, true), dt.Matrix[F](r, n, 1)
	values := dt.Upload(t, d, model.ColumnValues(coefficients, n, on)...)
	dt.Must(t, ntt.Inverse(values, values, on))
	dt.Holds(t, "the inverse on a coset", values, coefficients...)
}

// checkProduct reads and writes columns that are shorter than the transforms.
func checkProduct[F field.Base](t *testing.T, d *device.Device, r *rand.Rand, m, n int) {
	t.Helper()
	a, b := dt.Random[F](r, m), dt.Random[F](r, n)
	want := make([]F, m+n-1)
	for i, x := range a {
		for j, y := range b {
			want[i+j] = model.Add(want[i+j], model.Mul(x, y))
		}
	}
	dst := dt.Blank[F](t, d, m+n-1, 1)
	dt.Must(t, poly.Mul(dst.Buffer, dt.Frame(t, d, m, a).Buffer, dt.Frame(t, d, n, b).Buffer))
	dst.Holds(t, fmt.Sprintf("the product of %d by %d", m, n), want)
}
