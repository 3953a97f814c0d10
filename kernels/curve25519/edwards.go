package curve25519

import (
	"slices"

	"github.com/starkgpu/starkgpu/internal/ir"
)

// A point is (x/z, y/z) on −x² + y² = 1 + d·x²y², with t = xy/z. The formulas are Hisil, Wong,
// Carter and Dawson's (2008), which on this curve hold for all points.
type point struct{ x, y, z, t element }

// An addend is a point made ready to be added: y + x, y − x, 2d·t and 2z.
// If z is 1 the last is left out, which saves a multiplication.
type addend []element

func pointOf(coordinates []element) point {
	return point{coordinates[0], coordinates[1], coordinates[2], coordinates[3]}
}

func (p point) coordinates() []element { return []element{p.x, p.y, p.z, p.t} }

func (f *field) identity() point { return point{f.zero(), f.one(), f.one(), f.zero()} }

// fromRatios returns the point (e/g, h/f).
func fromRatios(e, f, g, h element) point { return point{e.mul(f), g.mul(h), f.mul(g), e.mul(h)} }

func (p point) double() point {
	xx, yy := p.x.square(), p.y.square()
	g, h := yy.sub(xx), yy.add(xx)
	return fromRatios(p.x.add(p.y).square().sub(h), p.z.square().twice().sub(g), g, h)
}

func (p point) addend() addend {
	return addend{p.y.add(p.x), p.y.sub(p.x), p.t.mul(p.t.f.constant(twiceD)), p.z.twice()}
}

func (p point) add(q addend) point {
	a, b, c, d := p.y.sub(p.x).mul(q[1]), p.y.add(p.x).mul(q[0]), p.t.mul(q[2]), p.z.twice()
	if len(q) == 4 {
		d = p.z.mul(q[3])
	}
	return fromRatios(b.sub(a), d.sub(c), d.add(c), b.add(a))
}

func (q addend) negatedIf(c ir.Bool) addend {
	return slices.Concat(addend{choose(c, q[1], q[0]), choose(c, q[0], q[1]), q[2].negatedIf(c)}, q[3:])
}

// iterate is a device loop whose state is a point.
func (p point) iterate(n ir.Word, step func(i ir.Word, p point) point) point {
	return pointOf(p.x.f.repeat(n, p.coordinates(), func(i ir.Word, state []element) []element {
		return step(i, pointOf(state)).coordinates()
	}))
}

// doubled returns 2^n·p.
func (p point) doubled(n ir.Word) point {
	return p.iterate(n, func(_ ir.Word, p point) point { return p.double() })
}

// loadAffine reads a record of x and y.
func (f *field) loadAffine(m keys, record ir.Word) point {
	x, y := f.load(m, record, 0), f.load(m, record, 1)
	return point{x, y, f.one(), x.mul(y)}
}

func (f *field) loadAll(m keys, record ir.Word) []element {
	elements := make([]element, m.perRecord)
	for k := range elements {
		elements[k] = f.load(m, record, k)
	}
	return elements
}

// projective is three buffers, so that the denominators can be inverted together.
type projective struct{ x, y, z keys }

func projectiveOutput(b *ir.Builder) projective {
	return projective{output(b, "x", 1), output(b, "y", 1), output(b, "z", 1)}
}

func (m projective) set(i ir.Word, p point) {
	m.x.set(i, p.x)
	m.y.set(i, p.y)
	m.z.set(i, p.z)
}
