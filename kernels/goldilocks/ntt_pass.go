package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels"
	"github.com/starkgpu/starkgpu/kernels/limb"
)

// A pass of a transform reads each element once and writes it once. A workgroup
// holds a tile of 4096 elements, 16 to a thread, and takes it through a list of
// phases. In a phase each thread multiplies its elements by twiddles and
// transforms them by radix 16; then the threads exchange elements.
//
// Which elements make a tile, and who holds which when, is data that ntt_plan.go
// works out. One kernel thus serves every length, order, root, coset and field.
const (
	registerBits = 4
	threadBits   = 8
	tileBits     = registerBits + threadBits
	radix        = 1 << registerBits
	// maxPhases is three steps, an exchange before them and a scaling after them.
	maxPhases = 5
	// maxFields is the number of runs of bits that a tile's own bits can leave between them.
	maxFields = 3
)

// passKernel is the pass. With product, it multiplies what it reads by a second matrix.
type passKernel struct{ product bool }

type passParams[W ir.Param] struct {
	Phases           [maxPhases]phaseParams[W]
	Src, Factor, Dst sideParams[W]

	PhaseCount W
	Routes     W // the start of the pass's routes in the table
	LogN       W
	Degree     W // an extension's terms are transformed apart, by neighbouring workgroups
	Cols       W

	// A tile's number, spread over the bits that are not its own, is the position of its first element.
	TileBits     W
	Fields       [maxFields]struct{ Mask, Shift W }
	ReverseTiles W
	LastGroup    W // if set, tiles are taken from the end

	// The source row of a position is (its row, reversed if Flip) >> SrcShift & SrcMask.
	Flip, SrcShift, SrcMask W
}

// sideParams places a thread's elements in a matrix, relative to its first one.
type sideParams[W ir.Param] struct {
	Offsets          [radix]W // in base elements
	Places           [radix]W // row + column * 2^LogN
	Layout           engine.Layout[W]
	Rows             W // past which a source is zero, and a destination is not written
	LastRow, LastCol W // the largest in Places
	Padding          [3]W
}

// phaseParams is a multiple of four words, so that WGSL can index it cheaply.
type phaseParams[W ir.Param] struct {
	// A thread's twiddles are those of block (position >> BlockShift & BlockMask).
	// They are Fine[block mod 2^FineBits] * Coarse[block >> FineBits].
	BlockShift, BlockMask W
	Fine, FineBits        W // no fine factor if Fine is 0
	Coarse, Levels        W // the radix is 2^Levels; no step if that is 0
	Exchange, Padding     W
	// Element j goes to the slot that is the thread's XOR Write[bit] for each bit
	// of j, and is replaced from the slot that is the thread's XOR Read[j].
	Write [registerBits]W
	Read  [radix]W
}

// A route is a table entry for one thread and one exchange.
const (
	routeWrite    = iota // the thread's slots
	routeRead            //
	routePosition        // of its first element afterwards, within the tile
)

type pass struct {
	b     *ir.Builder
	p     *passParams[ir.Word]
	f     Base
	table *ir.Buffer

	term, col, origin ir.Word // of the tile
}

func (k passKernel) Build(b *ir.Builder) {
	b.SetResident(tuneResident)
	s := &pass{b: b, p: ir.Params[passParams[ir.Word]](b), f: Base{b}}
	dst, src := b.Data("dst", 2), b.Data("src", 2)
	s.table = b.Table("table", 4)
	s.locateTile()

	routes := s.p.Routes.Add(b.Thread())
	position := b.Var(s.table.Load(routes)[routePosition])
	x := s.load(src, &s.p.Src, position.Get())
	if k.product {
		for j, y := range s.load(b.Data("factor", 2), &s.p.Factor, position.Get()) {
			x[j] = s.f.Mul(x[j], y)
		}
	}

	held, exchange := b.Vars(x.words()), s.exchanger()
	b.For(ir.Const(0), s.p.PhaseCount, func(i ir.Word) {
		phase := ir.ParamAt(s.p.Phases[:], i)
		route := s.table.LoadAt(routes.Add(i.Shl(threadBits)), ir.MaxThreads)
		block := s.origin.Add(position.Get()).ShrBy(phase.BlockShift).And(phase.BlockMask)
		coarse := block.ShrBy(phase.FineBits)
		b.If(phase.Fine.NonZero(), func() {
			held.Set(s.scale(heldOf(held.Get()), phase.Fine, block.Sub(coarse.ShlBy(phase.FineBits))).words())
		})
		b.If(phase.Levels.NonZero(), func() {
			held.Set(s.step(heldOf(held.Get()), phase.Coarse, coarse, phase.Levels).words())
		})
		b.If(phase.Exchange.NonZero(), func() {
			held.Set(exchange(heldOf(held.Get()), &phase, route).words())
			position.Set(route[routePosition])
		})
	})
	s.store(dst, position.Get(), heldOf(held.Get()))
}

// held is a thread's elements.
type held [radix]Elem

func (x held) words() (words []ir.Word) {
	for _, e := range x {
		words = append(words, e.Words()...)
	}
	return words
}

func heldOf(words []ir.Word) (x held) {
	for j := range x {
		x[j] = ElemOf(words[2*j:])
	}
	return x
}

func (s *pass) locateTile() {
	p, one := s.p, ir.Const(1)
	group := p.LastGroup.NonZero().Select(p.LastGroup.Sub(s.b.Group()), s.b.Group())
	third, _ := group.DivMod(ir.Const(3))
	n := p.Degree.Eq(ir.Const(3)).Select(third, group.ShrBy(p.Degree.Sub(one)))
	s.term = group.Sub(n.Mul(p.Degree))

	// A tile of short columns holds several.
	colGroup := n.ShrBy(p.TileBits)
	s.col = colGroup.ShlBy(ir.Const(tileBits).Add(p.TileBits).Sub(p.LogN))
	tile := n.Sub(colGroup.ShlBy(p.TileBits))
	tile = p.ReverseTiles.NonZero().Select(kernels.ReverseBits(tile, p.TileBits), tile)
	for _, field := range p.Fields {
		s.origin = s.origin.Add(tile.And(field.Mask).ShlBy(field.Shift))
	}
}

// place splits a position in the tile into a row and a column.
func (s *pass) place(position ir.Word) (row, col ir.Word) {
	col = position.ShrBy(s.p.LogN)
	return position.Sub(col.ShlBy(s.p.LogN)), col
}

// visit calls access for each of the thread's elements that the matrix has, given the place of the first.
func (s *pass) visit(side *sideParams[ir.Word], row, col ir.Word, access func(j int, at ir.Word)) {
	col = col.Add(s.col)
	first := engine.Index(side.Layout, row, col).Mul(s.p.Degree).Add(s.term)
	inside := func(down, across ir.Word) ir.Bool {
		return row.Add(down).Lt(side.Rows).And(col.Add(across).Lt(s.p.Cols))
	}
	s.b.IfElse(inside(side.LastRow, side.LastCol), func() {
		for j := range radix {
			access(j, first.Add(side.Offsets[j]))
		}
	}, func() {
		for j := range radix {
			s.b.If(inside(s.place(side.Places[j])), func() { access(j, first.Add(side.Offsets[j])) })
		}
	})
}

func (s *pass) load(src *ir.Buffer, side *sideParams[ir.Word], position ir.Word) held {
	p := s.p
	row, col := s.place(s.origin.Add(position))
	row = p.Flip.NonZero().Select(kernels.ReverseBits(row, p.LogN), row).ShrBy(p.SrcShift).And(p.SrcMask)
	x := s.b.Vars(held{}.words())
	s.visit(side, row, col, func(j int, at ir.Word) { x[2*j : 2*j+2].Set(src.Load(at)) })
	return heldOf(x.Get())
}

func (s *pass) store(dst *ir.Buffer, position ir.Word, x held) {
	row, col := s.place(s.origin.Add(position))
	s.visit(&s.p.Dst, row, col, func(j int, at ir.Word) { dst.Store(at, x[j].Words()...) })
}

// scale multiplies by a block's fine twiddles.
func (s *pass) scale(x held, table, block ir.Word) held {
	for j, w := range loadTwiddles(s.b, s.table, table, block) {
		x[j] = w.fine(s.f, x[j])
	}
	return x
}

// step multiplies by a block's coarse twiddles, and transforms each 2^levels
// adjacent elements, by the powers of 2 that are roots of unity of that order.
// The results come in bit-reversed order.
func (s *pass) step(x held, table, block, levels ir.Word) held {
	var y [radix]Lazy
	for j, w := range loadTwiddles(s.b, s.table, table, block) {
		y[j] = w.coarse(s.f, x[j])
	}
	for level := registerBits; level > 1; level-- {
		y = lazyOf(limb.When(s.b, ir.Const(level).Le(levels).Or(ir.Truth(tuneFull)), limbsOf(y), func() []limb.Int {
			return limbsOf(butterflies(y, level))
		}))
	}
	for j, sum := range butterflies(y, 1) {
		x[j] = sum.Reduce()
	}
	return x
}

// butterflies takes (a, b) to (a + b, (a - b) w^i), where b is half a run of 2^level
// after a, a is element i of its run, and w = 2^(192 / 2^level).
func butterflies(y [radix]Lazy, level int) [radix]Lazy {
	half := 1 << (level - 1)
	for j := range y {
		if j&half != 0 {
			continue
		}
		a, b, exponent := y[j], y[j+half], j%half*96/half
		y[j], y[j+half] = a.Add(b), a.SubTimesB(b, exponent/limbBits)
		if rest := exponent % limbBits; rest != 0 {
			y[j+half] = y[j+half].Shl(rest)
		}
	}
	return y
}

func limbsOf(y [radix]Lazy) (limbs []limb.Int) {
	for _, sum := range y {
		limbs = append(limbs, sum[:]...)
	}
	return limbs
}

func lazyOf(limbs []limb.Int) (y [radix]Lazy) {
	for j := range y {
		y[j] = Lazy(limbs[4*j:])
	}
	return y
}

// slotWords is the number of words of an element that workgroup memory has room for at once.
func slotWords(target ir.Target) int { return min(2, target.WorkgroupBytes/(4<<tileBits)) }

// exchanger returns the function that moves elements between threads.
func (s *pass) exchanger() func(held, *phaseParams[ir.Word], []ir.Word) held {
	width := slotWords(s.b.Target)
	slots := s.b.Shared("slots", 1<<tileBits, width)
	return func(x held, phase *phaseParams[ir.Word], route []ir.Word) held {
		to := []ir.Word{route[routeWrite]}
		for _, bit := range phase.Write {
			for _, slot := range to {
				to = append(to, slot.Xor(bit))
			}
		}
		words := x.words()
		for w := 0; w < 2; w += width {
			s.b.Barrier()
			for j := range radix {
				slots.Store(to[j], words[2*j+w:][:width]...)
			}
			s.b.Barrier()
			for j := range radix {
				copy(words[2*j+w:], slots.Load(route[routeRead].Xor(phase.Read[j])))
			}
		}
		return heldOf(words)
	}
}
