package curve25519

import "github.com/starkgpu/starkgpu/internal/ir"

// decodeKernel reads keys as the reference wallet does, and puts the identity for one that it refuses.
// It writes x and y, the Montgomery u = (1 + y)/(1 − y), or 0 if y = ±1, and whether the key decoded.
// With Option set it negates the points.
type decodeKernel struct{}

func (decodeKernel) Build(b *ir.Builder) {
	f := newField(b)
	encoded, points, us, decoded := input(b, "encoded", 1), output(b, "points", 2), output(b, "us", 1), b.Data("decoded", 1)
	eachItem(b, func(p *itemParams[ir.Word], i ir.Word) {
		words := encoded.words(i, 0)
		sign, yWords := words[keyWords-1].Shr(31), withoutTopBit(words)
		y := f.fromWords(yWords)

		// x² = (y² − 1)/(d·y² + 1) = n/m. With r² = 1/(nm), both x = n·r and 1/n = m·r².
		yy := y.square()
		n, m := yy.sub(f.one()).scale(121666), f.one().scale(121666).sub(yy.scale(121665))
		r, isSquare := n.mul(m).inverseRoot()
		x := n.mul(r)
		u := y.add(f.one()).square().scale(121666).mul(m).mul(r.square()).neg()

		xWords := x.words()
		ok := isSquare.And(equalWords(y.words(), yWords)).And(allZero(xWords).And(sign.NonZero()).Not())
		x = x.negatedIf(xWords[0].Low(1).Xor(sign).Ne(p.Option))
		points.set(i, choose(ok, x, f.zero()), choose(ok, y, f.one()))
		us.set(i, choose(ok, u, f.zero()))
		decoded.Store(i, ok.Word())
	})
}
