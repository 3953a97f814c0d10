package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // so that it reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // likewise
	"github.com/mmcloughlin/avo/reg"
)

const maxWidth = 24

// A permutation keeps one vector of states on the stack, and loops over their lanes, so that it serves every width.
type permutation struct {
	generator
	degree         int
	width, horizen reg.Register
	constants      Mem // the next ones

	lanes    Mem
	sums     Mem // what the last external layer has yet to add to each lane of a group of four
	diagonal Mem // room for a prepared factor for each lane
}

func (g generator) poseidon2(degree int) {
	g.function(fmt.Sprint("poseidon2Degree", degree), "planes *uint32, stride, vectors int, constants, diagonal *uint64, width, fullRounds, partialRounds, horizen, positives int)")
	room := g.room((1+factorVectors)*maxWidth + 4)
	p := permutation{generator: g, degree: degree, width: integer("width"), horizen: integer("horizen"), constants: Mem{Base: GP64()},
		lanes: room, sums: room.Offset(maxWidth * g.bytes), diagonal: room.Offset((maxWidth + 4) * g.bytes)}
	p.byDiagonal(
		func() {
			p.prepareDiagonal(func(d Mem) factor { return g.prepare(g.repeat(vector{d}, g.elementBytes())) })
		},
		func(f *monty31) { p.prepareDiagonal(f.prepareHalving) })
	planes, stride := pointer("planes"), integer("stride")
	countDown(integer("vectors"), 1, func() {
		plane := walk(planes)
		p.eachLane(1, func(lane vector) {
			g.store(lane, g.load(vector{plane}))
			ADDQ(stride, plane.Base)
		})
		p.permute()
		plane = walk(planes)
		p.eachLane(1, func(lane vector) {
			g.store(vector{plane}, g.load(lane))
			ADDQ(stride, plane.Base)
		})
		advance(g.bytes, planes)
	})
	finish()
}

// walk returns a pointer of its own to a place.
func walk(place Mem) Mem {
	p := Mem{Base: GP64()}
	LEAQ(place, p.Base)
	return p
}

// eachLane visits the places of so many lanes at a time.
func (p permutation) eachLane(n int, visit func(lanes vector)) {
	at := walk(p.lanes)
	countDown(clone(p.width), n, func() {
		visit(places(at, p.bytes, n))
		advance(n*p.bytes, at)
	})
}

func (p permutation) permute() {
	Load(Param("constants"), p.constants.Base)
	p.external()
	halves := clone(U32(2))
	countDown(halves, 1, func() {
		countDown(integer("fullRounds"), 2, func() {
			p.afterExternal(func(x vector) vector { return p.sBox(x, p.nextConstants(len(x)), p.degree) })
			p.external()
		})
		p.afterExternal(func(x vector) vector { return x })
		when(halves, 2, func() {
			p.byDiagonal(p.partialRounds, p.plonky3Rounds)
			p.store(places(p.sums, p.bytes, 4), p.constant(0))
		})
	})
}

func (p permutation) nextConstants(n int) vector {
	defer advance(8*n, p.constants)
	return p.repeat(places(p.constants, 8, n), p.elementBytes())
}

// external multiplies each group of four lanes by M4, and sums each position over all groups.
func (p permutation) external() {
	for horizen := range 2 {
		when(p.horizen, horizen, func() {
			sums := p.load(slices.Repeat(p.constant(0), 4))
			p.eachLane(4, func(lanes vector) {
				for k, y := range p.m4(p.load(lanes), horizen == 1) {
					p.store(lanes[k:k+1], y)
					p.store(sums[k:k+1], p.add(sums[k:k+1], y))
				}
			})
			p.store(places(p.sums, p.bytes, 4), sums)
		})
	}
}

// m4 has the rows 2311, 1231, 1123, 3112, or else HorizenLabs' 5713, 4611, 1357, 1146.
func (p permutation) m4(x vector, horizen bool) [4]vector {
	double := func(x vector) vector { return p.add(x, x) }
	a, b, c, d := x[0:1], x[1:2], x[2:3], x[3:4]
	ab, cd := p.add(a, b), p.add(c, d)
	if horizen {
		u, v := p.add(cd, double(b)), p.add(ab, double(d))
		second, fourth := p.add(u, double(double(ab))), p.add(v, double(double(cd)))
		return [4]vector{p.add(v, second), second, p.add(u, fourth), fourth}
	}
	all := p.add(ab, cd)
	u, v := p.add(all, b), p.add(all, d)
	return [4]vector{p.add(u, ab), p.add(u, double(c)), p.add(v, cd), p.add(v, double(a))}
}

// afterExternal adds its sum to each lane, and then applies a function.
func (p permutation) afterExternal(then func(x vector) vector) {
	p.eachLane(4, func(lanes vector) {
		for k, n := 0, min(4, p.ways()*p.bytes/32); k < 4; k += n {
			p.store(lanes[k:k+n], then(p.add(p.load(lanes[k:k+n]), p.load(places(p.sums, p.bytes, 4)[k:k+n]))))
		}
	})
}
