package main

import (
	"fmt"
	"slices"

	"github.com/consensys/gnark-crypto/field/goldilocks"
	"github.com/consensys/gnark-crypto/field/goldilocks/fft"
	"github.com/consensys/gnark-crypto/utils"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/internal/parallel"
	"github.com/starkgpu/starkgpu/ntt"
	"github.com/starkgpu/starkgpu/poly"
)

func transformBenchmarks(s *session) []benchmark {
	reversed, coset := ntt.Domain{BitReversed: true}, ntt.Domain{Shift: field.NewElement(7), BitReversed: true}
	transform := func(name string, logN, cols int, on ntt.Domain) benchmark {
		return benchmark{name: fmt.Sprintf(name, logN), setUp: func() work { return s.transform(logN, cols, on) }}
	}
	roundTrip := func(logN int) benchmark {
		return benchmark{name: fmt.Sprintf("NTTWithCopies/2^%d", logN), setUp: func() work { return s.roundTrip(logN, reversed) }}
	}
	list := []benchmark{
		transform("NTT/2^%d/reversed", s.log(24), 1, reversed),
		transform("NTT/2^%d/natural", s.log(24), 1, ntt.Domain{}),
		transform("NTT/2^%d/coset", s.log(24), 1, coset),
		transform("NTT/64x2^%d", s.log(20), 64, reversed),
		{name: fmt.Sprintf("Extend/64x2^%d/by8", s.log(20)), setUp: func() work { return s.extend(s.log(20), 64, coset) }},
		{name: fmt.Sprintf("PolyMul/2^%d", s.log(23)), setUp: func() work { return s.polyMul(s.log(23)) }},
		roundTrip(s.log(24)),
	}
	for _, logN := range []int{12, 14, 16, 18, 20, 21, 22, 23, 25, 26, 28} {
		if logN+s.shrink <= 28 {
			list = append(list, transform("Sizes/NTT/2^%d", logN, 1, reversed))
		}
	}
	for logN := 10; logN <= min(20, s.log(23)); logN += 2 {
		b := roundTrip(logN)
		b.name = "Sizes/" + b.name
		list = append(list, b)
	}
	return list
}

// gnarkFFT transforms in place. A shift must be gnark-crypto's own, 7.
func gnarkFFT(domain *fft.Domain, x []field.Element, on ntt.Domain, opts ...fft.Option) {
	if !on.Shift.IsZero() {
		opts = append(opts, fft.OnCoset())
	}
	domain.FFT(x, fft.DIF, opts...)
	if !on.BitReversed {
		utils.BitReverse(x)
	}
}

// eachColumn gives gnark-crypto a core for each column, or all cores for a single one.
func eachColumn(cols int, visit func(col int, opts ...fft.Option)) {
	if cols == 1 {
		visit(0)
		return
	}
	parallel.Range(cols, 1, func(lo, hi int) {
		for col := lo; col < hi; col++ {
			visit(col, fft.WithNbTasks(1))
		}
	})
}

// multiplications counts those of a radix-16 transform: one for each element between steps.
func multiplications(logN, rows int) int { return rows * ((logN+3)/4 - 1) }

func (s *session) transform(logN, cols int, on ntt.Domain) work {
	n := 1 << logN
	columns, b := s.randomMatrix(n, cols)
	w := work{
		run:   func() error { return ntt.Forward(b, b, on) },
		bytes: 2 * 8 * n * cols, multiplications: multiplications(logN, n*cols),
	}
	if logN > 24 { // where gnark-crypto takes many seconds
		w.check = func() error { return s.checkPoints(b, columns[0], on) }
		return w
	}
	domain := fft.NewDomain(uint64(n))
	w.peer = func() {
		eachColumn(cols, func(col int, opts ...fft.Option) { gnarkFFT(domain, columns[col], on, opts...) })
	}
	w.check = func() error {
		w.peer()
		return s.checkColumns(b, func(col int) []field.Element { return columns[col] })
	}
	return w
}

func (s *session) checkColumns(b *buffer.Buffer[field.Element], want func(col int) []field.Element) error {
	for col := range b.Cols() {
		if err := differ(readColumn(s, b, col), want(col)); err != nil {
			return fmt.Errorf("column %d: %w", col, err)
		}
	}
	return nil
}

// checkPoints compares rows from all over a column with direct evaluation.
func (s *session) checkPoints(values *buffer.Buffer[field.Element], coefficients []field.Element, on ntt.Domain) error {
	const points = 16
	got, want := make([]field.Element, points), make([]field.Element, points)
	rows := make([]int, points)
	for i, random := range s.random(points) {
		rows[i] = int(random[0] % uint64(values.Rows()))
		must(values.Slice(rows[i], rows[i]+1).Read(s.ctx, got[i:i+1]))
	}
	parallel.Range(points, 1, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			x, _ := on.Point(values.Rows(), rows[i]) // Forward has accepted the domain
			var sum field.Element
			for k := len(coefficients) - 1; k >= 0; k-- {
				sum.Mul(&sum, &x).Add(&sum, &coefficients[k])
			}
			want[i] = sum
		}
	})
	return differ(got, want)
}

func (s *session) extend(logN, cols int, to ntt.Domain) work {
	n := 1 << logN
	dst := newBuffer[field.Element](s, 8*n, cols)
	columns, src := s.randomMatrix(n, cols)
	small, large := fft.NewDomain(uint64(n)), fft.NewDomain(uint64(8*n))
	extended := make([][]field.Element, cols)
	peer := func() {
		eachColumn(cols, func(col int, opts ...fft.Option) {
			x := slices.Grow(extended[col][:0], 8*n)[:8*n]
			clear(x[copy(x, columns[col]):])
			small.FFTInverse(x[:n], fft.DIF, opts...)
			utils.BitReverse(x[:n])
			gnarkFFT(large, x, to, opts...)
			extended[col] = x
		})
	}
	return work{
		run:  func() error { return ntt.Extend(dst, src, ntt.Domain{}, to) },
		peer: peer,
		check: func() error {
			peer()
			return s.checkColumns(dst, func(col int) []field.Element { return extended[col] })
		},
		bytes: 9 * 8 * n * cols, multiplications: multiplications(logN, 9*n*cols) + 8*n*cols,
	}
}

func (s *session) polyMul(logN int) work {
	n := 1 << logN
	dst := newBuffer[field.Element](s, 2*n-1, 1)
	factors, src := s.randomMatrix(n, 2)
	a, b := src.Columns(0, 1), src.Columns(1, 2)
	domain := fft.NewDomain(uint64(2 * n))
	x, y := make(goldilocks.Vector, 2*n), make(goldilocks.Vector, 2*n)
	peer := func() {
		for i, v := range []goldilocks.Vector{x, y} {
			clear(v[copy(v, factors[i]):])
			domain.FFT(v, fft.DIF)
		}
		x.Mul(x, y)
		domain.FFTInverse(x, fft.DIT)
	}
	return work{
		run:  func() error { return poly.Mul(dst, a, b) },
		peer: peer,
		check: func() error {
			peer()
			return differ(readColumn(s, dst, 0), x[:2*n-1])
		},
		bytes: 4 * 8 * n, multiplications: multiplications(logN+1, 6*n) + 2*n,
	}
}

// roundTrip starts and ends in Go slices.
func (s *session) roundTrip(logN int, on ntt.Domain) work {
	n := 1 << logN
	b, input, output := newBuffer[field.Element](s, n, 1), s.random(n), make([]field.Element, n)
	domain, want := fft.NewDomain(uint64(n)), slices.Clone(input)
	peer := func() { gnarkFFT(domain, want, on) }
	return work{
		run: func() error {
			must(b.Write(s.ctx, input))
			must(ntt.Forward(b, b, on))
			return b.Read(s.ctx, output)
		},
		peer: peer,
		check: func() error {
			peer()
			return differ(output, want)
		},
		copies: true,
	}
}
