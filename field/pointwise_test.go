package field_test

import (
	"math/big"
	"slices"
	"testing"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/internal/devicetest/model"
)

type (
	base = field.Element
	e2   = field.E2
	e3   = field.E3
)

func TestPointwise(t *testing.T) {
	dt.EachOf(t, testPointwise[base, base], testPointwise[e2, e2], testPointwise[e3, e3], testPointwise[e2, base], testPointwise[e3, base])
}

func testPointwise[K, T field.Value](t *testing.T, d *device.Device) {
	r := dt.Rand(t)
	for i, s := range dt.Shapes[K](d, 256, 512, 1024) {
		a, b := dt.Matrix[K](r, s.Rows, s.Cols), dt.Matrix[T](r, s.Rows, []int{s.Cols, 1}[i%2])
		second, k := dt.Frame(t, d, s.Rows, b...).Buffer, dt.Random[T](r, 1)[0]
		check := func(name string, op func(dst, a *buffer.Buffer[K]) error, want func(x, y K) K) {
			dt.CheckMap(t, d, name, s.Rows, a, dt.Tabulate(s.Rows, s.Cols, func(row, col int) K {
				return want(a[col][row], model.Lift[K](b[col%len(b)][row]))
			}), op)
		}
		check("Add", func(dst, a *buffer.Buffer[K]) error { return field.Add(dst, a, second) }, model.Add)
		check("Sub", func(dst, a *buffer.Buffer[K]) error { return field.Sub(dst, a, second) }, model.Sub)
		check("Mul", func(dst, a *buffer.Buffer[K]) error { return field.Mul(dst, a, second) }, model.Mul)
		check("Scale", func(dst, a *buffer.Buffer[K]) error { return field.Scale(dst, a, k) }, func(x, _ K) K { return model.Mul(x, model.Lift[K](k)) })
		if !dt.Cramped(d) {
			check("Mul by itself", func(dst, a *buffer.Buffer[K]) error { return field.Mul(dst, a, a) }, func(x, _ K) K { return model.Mul(x, x) })
			check("Neg", field.Neg, func(x, _ K) K { return model.Sub(*new(K), x) })
		}
	}
}

func TestFillAndPowers(t *testing.T) { dt.EachOf(t, testFill[base], testFill[e2], testFill[e3]) }

func testFill[K field.Value](t *testing.T, d *device.Device) {
	r := dt.Rand(t)
	for i, s := range dt.Shapes[K](d, 256, 8192) {
		dst, first, ratio := dt.Blank[K](t, d, s.Rows, s.Cols), dt.NonZero[K](r, 1)[0], dt.NonZero[K](r, 1)[0]
		if i == 5 {
			ratio = *new(K)
		}
		powers := make([]K, s.Rows)
		for i, x := 0, first; i < s.Rows; i, x = i+1, model.Mul(x, ratio) {
			powers[i] = x
		}
		dt.Must(t, field.Powers(dst.Buffer, first, ratio))
		dst.Holds(t, "Powers", slices.Repeat([][]K{powers}, s.Cols)...)
		dt.Must(t, field.Fill(dst.Buffer, ratio))
		dst.Holds(t, "Fill", dt.Tabulate(s.Rows, s.Cols, func(_, _ int) K { return ratio })...)
	}
}

func TestTerms(t *testing.T) { dt.EachOf(t, testTerms[base], testTerms[e2], testTerms[e3]) }

func testTerms[K field.Value](t *testing.T, d *device.Device) {
	r, degree := dt.Rand(t), len(model.Terms(*new(K)))
	for _, s := range dt.Shapes[K](d, 1024/degree) {
		values := dt.Matrix[K](r, s.Rows, s.Cols)
		terms := dt.Tabulate(s.Rows, degree*s.Cols, func(row, col int) base { return model.Terms(values[col/degree][row])[col%degree] })
		split, joined := dt.Blank[base](t, d, s.Rows, len(terms)), dt.Blank[K](t, d, s.Rows, s.Cols)
		dt.Must(t, field.Split(split.Buffer, dt.Frame(t, d, s.Rows, values...).Buffer))
		split.Holds(t, "Split", terms...)
		dt.Must(t, field.Join(joined.Buffer, split.Buffer))
		joined.Holds(t, "Join", values...)
		dt.Must(t, field.Lift(joined.Buffer, split.Columns(0, s.Cols)))
		joined.Holds(t, "Lift", dt.Tabulate(s.Rows, s.Cols, func(row, col int) K { return model.Lift[K](terms[col][row]) })...)
	}
}

func TestWords(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		r := dt.Rand(t)
		words := []uint64{18446744069605983184, 18446744073709551599, dt.P, 1<<64 - 1}
		for _, x := range dt.Random[base](r, 2000) {
			words = append(words, x[0], ^x[0], dt.P+uint64(r.Uint32N(1<<32-1)))
		}
		elements, reduced := make([]base, len(words)), make([]uint64, len(words))
		for i, w := range words {
			elements[i].SetBigInt(new(big.Int).SetUint64(w))
			reduced[i] = w % dt.P
		}
		plain, x := dt.Frame(t, d, len(words), words), dt.Blank[base](t, d, len(words), 1)
		dt.Must(t, field.FromUint64(x.Buffer, plain.Buffer))
		x.Holds(t, "FromUint64", elements)

		same, err := buffer.As[base](plain.Buffer)
		dt.Must(t, err)
		dt.Must(t, field.FromUint64(same, plain.Buffer))
		dt.Must(t, field.ToUint64(plain.Buffer, same))
		plain.Holds(t, "FromUint64 and ToUint64 in place", reduced)

		// Added before they are reduced, these two words carry twice.
		dt.Must(t, field.Add(x.Slice(0, 1), x.Slice(0, 1), x.Slice(1, 2)))
		dt.Must(t, field.ToUint64(plain.Slice(0, 1), x.Slice(0, 1)))
		dt.Holds(t, "the sum of two words above p", plain.Slice(0, 1), []uint64{4486366141})
	})
}
