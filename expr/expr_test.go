package expr_test

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/expr"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/test/devicetest"
	"github.com/starkgpu/starkgpu/internal/test/model"
	"github.com/starkgpu/starkgpu/ntt"
)

type (
	base = field.Element
	e2   = field.E2
	e3   = field.E3

	koala  = field.KoalaBear
	koala4 = field.KoalaBearE4
	koala6 = field.KoalaBearE6
	baby   = field.BabyBear
	baby4  = field.BabyBearE4
)

const all = math.MaxInt

var coset = domain{shift: 7, BitReversed: true}

// chained returns x as the end of a chain that is too long for one kernel, in any field.
func (w *world[K]) chained(x term[K]) term[K] {
	e, one, links := x.Expr, expr.X().Pow(0), 1500
	if dt.Hardware(w.d) { // where a kernel is ten times as long, and can hold 10,000 sums of a 31-bit field
		links = 6000
	}
	for range links {
		e = e.Add(one).Sub(one)
	}
	return term[K]{e, x.want}
}

// bothWays checks outputs that are few enough to be fused, and then has them interpreted.
func (w *world[K]) bothWays(outputs ...term[K]) {
	w.t.Helper()
	w.check(outputs...)
	w.check(append(outputs, w.chained(outputs[0]))...)
}

func TestLeavesOnEveryDomain(t *testing.T) {
	dt.Each(t, testLeaves[base])
	dt.Each(t, testLeaves[koala])
	dt.Each(t, testLeaves[baby])
}

func testLeaves[K field.Value](t *testing.T, d *device.Device) {
	sizes := []int{1, 2, 4, 8, 256, 512, 1 << 13}
	if dt.Hardware(d) {
		sizes = append(sizes, 1<<19)
	}
	for _, rows := range sizes {
		for _, on := range []domain{coset, {rootPower: 12345}} {
			w := newWorld[K](t, d, rows, on, 1<<10)
			m, _ := matrix[K](w, 1)
			w.bothWays(w.x(), m(0, 1).sub(m(0, -3)), m(0, math.MinInt+1).add(m(0, 0)), periodic[K](w, min(rows, 4)))
		}
	}
}

func TestMoreRowsThanADispatch(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		if !dt.Hardware(d) {
			t.Skip("TestLeavesOnEveryDomain is its twin")
		}
		w := newWorld[base](t, d, 1<<24, coset, 1<<10)
		dst := dt.Poisoned[base](t, d, w.rows, 1)
		w.checkIn(dst, w.x())

		m := expr.NewMatrix[base]("points")
		w.bindings = append(w.bindings, m.Bind(dst))
		ratio := model.Pow(field.NewElement(1753635133440165772), 1<<(32-24))
		w.checkIn(dst, term[base]{m.At(0, 1), w.x().mul(constant(w, ratio)).want})
	})
}

func TestAnyLength(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		sizes := []int{0, 3, 255, 258, 1023, 1026}
		if dt.Hardware(d) {
			sizes = append(sizes, 1<<18-1, 1<<18+2)
		}
		for _, rows := range sizes {
			w := newWorld[e2](t, d, rows, domain{}, 1<<11)
			m, _ := matrix[e2](w, 2)
			w.bothWays(m(1, 2).mul(param[base](w)).sub(periodic[e2](w, 3)), m(0, -1), param[e2](w), constant(w, base{}))
		}
	})
}

func TestExtensions(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		testExtension[e2, base](t, d)
		testExtension[e3, base](t, d)
		testExtension[koala4, koala](t, d)
		testExtension[koala6, koala](t, d)
		testExtension[baby4, baby](t, d)
	})
}

func testExtension[K field.Value, F field.Base](t *testing.T, d *device.Device) {
	w := newWorld[K](t, d, 512, coset, all)
	wide, _ := matrix[K](w, 2)
	narrow, _ := matrix[F](w, 1)
	w.bothWays(wide(0, 0).mul(wide(1, 1)))
	w.bothWays(narrow(0, 0).sub(param[K](w).pow(5).mul(wide(0, 0))), narrow(0, 1).neg())
}

// randomOutputs applies random operations to earlier results and to leaves of every kind.
func randomOutputs[K field.Value, F field.Base](w *world[K], operations, outputs int) []term[K] {
	wide, _ := matrix[K](w, 3)
	narrow, _ := matrix[F](w, 5)
	terms := []term[K]{
		w.x(), param[K](w), param[F](w), periodic[K](w, 2), periodic[F](w, 8),
		constant(w, model.New[F](0)), constant(w, model.One[F]()), constant(w, dt.Random[K](w.r, 1)[0]),
	}
	pick := func() term[K] {
		switch w.r.IntN(8) {
		case 0:
			return wide(w.r.IntN(3), w.r.IntN(3)-1)
		case 1:
			return narrow(w.r.IntN(5), w.r.IntN(3))
		case 2, 3, 4:
			return terms[len(terms)-1-w.r.IntN(3)]
		}
		return terms[w.r.IntN(len(terms))]
	}
	for range operations {
		x := pick()
		terms = append(terms, []func(term[K]) term[K]{
			x.add, x.add, x.sub, x.sub, x.mul, x.mul,
			func(y term[K]) term[K] { return x.pow(w.r.IntN(8)).sub(y.neg()) },
		}[w.r.IntN(7)](pick()))
	}
	chosen := terms[len(terms)-1:]
	for len(chosen) < outputs {
		chosen = append(chosen, pick())
	}
	return chosen
}

func TestRandomExpressions(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		for i, test := range []func(*testing.T, *device.Device){
			testRandom[base, base], testRandom[e2, base], testRandom[e3, base], testRandom[koala, koala], testRandom[koala6, koala], testRandom[baby4, baby],
		} {
			t.Run(fmt.Sprint(i), func(t *testing.T) { test(t, d) })
		}
	})
}

func testRandom[K field.Value, F field.Base](t *testing.T, d *device.Device) {
	w := newWorld[K](t, d, 64, coset, 16)
	small := 2 // each of which is a kernel to compile
	if d.Info().Backend == "cpu" {
		small = 300
	}
	for i := range small + 20 {
		w.bindings, w.on.BitReversed = nil, i%2 == 0
		if i < small {
			w.check(randomOutputs[K, F](w, 10+w.r.IntN(20), 3)...)
		} else {
			outputs := randomOutputs[K, F](w, 200, 20)
			w.check(append(outputs, w.chained(w.x()))...)
		}
	}
}

func TestInPlace(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		for _, offset := range []int{0, 1, -700} {
			for _, interpreted := range []bool{false, true} {
				w := newWorld[e2](t, d, 1<<12, coset, 256)
				m, dst := matrix[e2](w, 2)
				sum := m(0, 0).add(m(1, offset))
				if interpreted {
					sum = w.chained(sum)
				}
				w.checkIn(dst, sum, m(0, 0))
			}
		}
	})
}

// air combines constraints of degree 3 with the powers of a challenge, over matrices of these widths.
func air(w *world[e2], constraints int, widths ...int) term[e2] {
	var current, next []term[e2]
	for _, width := range widths {
		m, _ := matrix[base](w, width)
		for col := range width {
			current, next = append(current, m(col, 0)), append(next, m(col, 2))
		}
	}
	anyCell := func() term[e2] { return current[w.r.IntN(len(current))] }
	alpha, power, sum := param[e2](w), constant(w, field.NewElement(1)), constant(w, base{})
	for i := range constraints {
		c := next[i%len(next)].sub(anyCell().mul(anyCell()).add(anyCell())).mul(anyCell())
		sum, power = sum.add(power.mul(c)), power.mul(alpha)
	}
	return sum.mul(periodic[base](w, 2))
}

// manyWidths are 300 columns, in more matrices than any kernel binds.
func manyWidths() []int {
	widths := []int{140}
	for range 40 {
		widths = append(widths, 4)
	}
	return widths
}

func TestLargeAIR(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		rows := 64
		if dt.Hardware(d) {
			rows = 1 << 17 // two chunks
		}
		w := newWorld[e2](t, d, rows, coset, 64)
		w.check(air(w, 2000, manyWidths()...))
	})
}

func TestSmallAllocations(t *testing.T) {
	dt.EachWith(t, func(s *dt.Setup) { s.MaxColumnBytes, s.Config.Portable = 256<<10, true }, func(t *testing.T, d *device.Device) {
		w := newWorld[e2](t, d, 512, coset, 64)
		w.check(air(w, 2000, manyWidths()...)) // in chunks of under a workgroup, by two launches each

		w = newWorld[e2](t, d, 1<<13, coset, 512) // a column or three to an allocation
		m, _ := matrix[base](w, 40)
		w.check(m(0, 0).add(m(39, 1)), m(20, -1))
		sum := w.x()
		for col := range 40 {
			sum = sum.add(m(col, col%2))
		}
		w.check(sum, m(1, 0), m(2, 0))
	})
}

func TestLittleMemory(t *testing.T) {
	const limit = 6 << 20 // the registers of all rows would take 10 MiB
	dt.EachWith(t, func(s *dt.Setup) { s.Config.MemoryLimit = limit }, func(t *testing.T, d *device.Device) {
		w := newWorld[base](t, d, 1<<12, coset, 64)
		m, _ := matrix[base](w, 1)
		sum := w.x()
		for offset := range 320 {
			sum = m(0, offset).add(sum)
		}
		w.check(sum)
		before := d.Memory().InUse
		dt.Must(t, w.compile(sum).Eval(dt.Poisoned[base](t, d, w.rows, 1), w.domain(), w.bindings...))
		if grown := d.Memory().InUse - before; grown != 8<<12 {
			t.Errorf("memory in use grew by %d bytes, want only dst's %d", grown, 8<<12)
		}
	})
}

func TestOneKernelForAllValuesSizesAndOffsets(t *testing.T) {
	var compiled atomic.Int32
	dt.EachWith(t, func(s *dt.Setup) { s.CountCompiles(&compiled) }, func(t *testing.T, d *device.Device) {
		compiled.Store(0)
		for i, on := range []domain{{}, coset, {rootPower: 3}} {
			w := newWorld[base](t, d, 16<<i, on, all)
			m, _ := matrix[base](w, 4)
			w.check(m(i, i+1).mul(param[base](w)).add(w.x()).sub(constant(w, field.NewElement(uint64(5+i)))))
		}
		if got := compiled.Load(); got != 1 && d.Info().Backend != "cpu" {
			t.Errorf("%d kernels were compiled, want 1", got)
		}
	})
}

func TestConcurrentCalls(t *testing.T) {
	m, k := expr.NewMatrix[base]("m"), expr.NewParam[base]("k")
	program, err := expr.Compile[base](m.At(0, 0).Add(k.Expr().Pow(2)))
	dt.Must(t, err)
	dt.Each(t, func(t *testing.T, d *device.Device) {
		const calls = 50
		totals := dt.Upload(t, d, make([]base, 8))
		want := make([]base, 8)
		var group sync.WaitGroup
		for g := range want {
			want[g].SetUint64(uint64(calls * g * g))
			group.Go(func() {
				total := totals.Slice(g, g+1)
				for range calls {
					if err := program.Eval(total, ntt.Domain{}, m.Bind(total), k.Bind(field.NewElement(uint64(g)))); err != nil {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
		dt.Holds(t, "sums of squares", totals, want)
	})
}
