package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // so that it reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
)

// byDiagonal writes the code for any diagonal, and in a 31-bit field also that for one like Plonky3's.
func (p permutation) byDiagonal(general func(), plonky3 func(*monty31)) {
	f, small := p.field.(*monty31)
	if !small {
		general()
		return
	}
	other, end := newLabel(), newLabel()
	CMPQ(integer("positives"), U8(0))
	JNE(LabelRef(other))
	general()
	JMP(LabelRef(end))
	Label(other)
	plonky3(f)
	Label(end)
}

func (p permutation) prepareDiagonal(prepare func(entry Mem) factor) {
	from, to := pointer("diagonal"), walk(p.diagonal)
	countDown(clone(p.width), 1, func() {
		w := prepare(from)
		p.store(places(to, p.bytes, len(w)), slices.Concat(w...))
		advance(8, from)
		advance(factorVectors*p.bytes, to)
	})
}

// prepared returns the places of n lanes' factors, from lane i on.
func (p permutation) prepared(diagonal Mem, i, n int) (w factor) {
	for part := range factorVectors {
		w = append(w, places(diagonal.Offset((i*factorVectors+part)*p.bytes), factorVectors*p.bytes, n))
	}
	return w
}

// partialRounds each apply the S-box to lane 0, and then set x[i] to d[i] x[i] + sum(x).
func (p permutation) partialRounds() {
	sum, first := p.constant(0), vector{p.lanes}
	p.eachLane(1, func(lane vector) { p.store(sum, p.add(sum, p.load(lane))) })
	countDown(integer("partialRounds"), 1, func() {
		before := p.load(first)
		after := p.sBox(before, p.nextConstants(1), p.degree)
		p.store(first, after)
		total, d, n := p.add(p.sub(sum, before), after), walk(p.diagonal), p.ways()
		sums := p.load(slices.Repeat(p.constant(0), n))
		p.eachLane(n, func(lanes vector) {
			y := p.add(p.scale(p.load(lanes), p.prepared(d, 0, n)), total)
			p.store(lanes, y)
			p.store(sums, p.add(sums, y))
			advance(n*factorVectors*p.bytes, d)
		})
		p.store(sum, p.sum(sums))
	})
}

// sum adds up a power of two of registers.
func (p permutation) sum(x vector) vector {
	for len(x) > 1 {
		x = p.add(x[:len(x)/2], x[len(x)/2:])
	}
	return x
}

// plonky3Rounds are the partial rounds for a diagonal of -2, 1, 2, 1/2, 3, 4, -1/2, -3, -4, then some of 1/2^k, and then of -1/2^k.
// Each round starts the next one's S-box first, so that the other lanes hide its latency.
func (p permutation) plonky3Rounds(f *monty31) {
	const fixed = 9
	lanes, rest := places(p.lanes, p.bytes, fixed), p.constant(0)
	p.eachLane(1, func(lane vector) { p.store(rest, p.add(rest, lane)) })
	p.store(rest, p.sub(rest, lanes[:1]))
	first := p.sBox(p.load(lanes[:1]), p.nextConstants(1), p.degree)
	countDown(integer("partialRounds"), 1, func() {
		total, next := p.add(rest, first), p.sub(rest, first)
		p.store(lanes[:1], next)
		p.store(first, p.sBox(next, p.nextConstants(1), p.degree))
		lane, d := walk(p.lanes), walk(p.diagonal)
		halved := func(i, n int) vector {
			return f.halve(p.load(places(lane.Offset(i*p.bytes), p.bytes, n)), p.prepared(d, i, n))
		}
		x := func(i int) vector { return p.load(lanes[i : i+1]) }
		double := func(x vector) vector { return p.add(x, x) }
		triple := func(x vector) vector { return p.add(double(x), x) }
		set := func(place Op, y vector) vector {
			p.store(vector{place}, y)
			return y
		}
		sum := set(lanes[1], p.add(total, x(1)))
		sum = p.add(sum, set(lanes[2], p.add(total, double(x(2)))))
		sum = p.add(sum, set(lanes[3], p.add(total, halved(3, 1))))
		sum = p.add(sum, set(lanes[4], p.add(total, triple(x(4)))))
		sum = p.add(sum, set(lanes[5], p.add(total, double(double(x(5))))))
		sum = p.add(sum, set(lanes[6], p.sub(total, halved(6, 1))))
		sum = p.add(sum, set(lanes[7], p.sub(total, triple(x(7)))))
		p.store(rest, p.add(sum, set(lanes[8], p.sub(total, double(double(x(8)))))))

		positives, negatives := integer("positives"), clone(p.width)
		SUBQ(positives, negatives)
		SUBQ(U8(fixed), negatives)
		for i, join := range []func(x, y vector) vector{p.add, p.sub} {
			inStep([]Op{positives, negatives}[i], p.bytes/16, func(n int) {
				y := join(total, halved(fixed, n))
				p.store(places(lane.Offset(fixed*p.bytes), p.bytes, n), y)
				p.store(rest, p.add(rest, p.sum(y)))
				advance(n*p.bytes, lane)
				advance(n*factorVectors*p.bytes, d)
			})
		}
	})
	advance(-8, p.constants) // the last S-box took one of the next full round's, and is not used
}
