package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels"
)

// A pass of a transform reads each element once and writes it once. A workgroup
// holds a tile of up to 4096 elements, 16 to a thread, and takes it through a list of
// phases. In a phase each thread multiplies its elements by twiddles and
// transforms them by radix 16; then the threads exchange elements.
//
// Which elements make a tile, and who holds which when, is data that ntt_route.go
// works out. One kernel thus serves every length, order, root, coset and field.
const (
	registerBits = 4
	threadBits   = 8
	maxTileBits  = registerBits + threadBits
	minTileBits  = maxTileBits - 1
	radix        = 1 << registerBits
	// maxPhases is three steps, an exchange before them and a scaling after them.
	maxPhases = 5
	// maxFields is the number of runs of bits that a tile's own bits can leave between them.
	maxFields = 3
	// residentThreads leaves a thread 80 of a multiprocessor's 65,536 registers, for its 64 limbs.
	residentThreads = 768
)

// passKernel is the pass. With product, it multiplies what it reads by a second matrix.
type passKernel struct {
	tileBits int
	product  bool
}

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
	Down, Across     [radix]W // in rows and in columns
	Offsets          [radix]W // the two together, in base elements
	Layout           engine.Layout[W]
	Rows             W // past which a source is zero, and a destination is not written
	LastRow, LastCol W // the largest in Down and in Across
	Padding          [3]W
}

// phaseParams is a multiple of four words, so that WGSL can index it cheaply.
type phaseParams[W ir.Param] struct {
	// A thread's twiddles are those of one block, whose number is two fields of its position.
	Block            [2]struct{ Shift, Mask W }
	Twiddles, Levels W // where they start in the table, or 0 for none; the radix is 2^Levels
	Step, Exchange   W // a stepKind, and a flag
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
	passKernel
	b     *ir.Builder
	p     *passParams[ir.Word]
	f     Base
	table *ir.Buffer

	term, col, origin ir.Word // of the tile
}

func (k passKernel) Build(b *ir.Builder) {
	b.SetThreads(1 << (k.tileBits - registerBits))
	b.SetResident(residentThreads / b.Threads())
	b.StartEarly()
	s := &pass{passKernel: k, b: b, p: ir.Params[passParams[ir.Word]](b), f: Base{b}}
	dst, src := b.Data("dst", 2), b.Data("src", 2)
	s.table = b.Table("table", 4)
	s.locateTile()
	route := func(i ir.Word) []ir.Word {
		return s.table.Load(s.p.Routes.Add(i.Mul(ir.Const(b.Threads()))).Add(b.Thread()))
	}

	position := b.Var(route(ir.Const(0))[routePosition])
	x := s.load(src, &s.p.Src, position.Get())
	if k.product {
		for j, y := range s.load(b.Data("factor", 2), &s.p.Factor, position.Get()) {
			x[j] = s.f.Mul(x[j], y)
		}
	}

	held, exchange := b.Vars(x.words()), s.exchanger()
	b.For(ir.Const(0), s.p.PhaseCount, func(i ir.Word) {
		phase := ir.ParamAt(s.p.Phases[:], i)
		var block ir.Word
		for _, field := range phase.Block {
			block = block.Or(s.origin.Add(position.Get()).ShrBy(field.Shift).And(field.Mask))
		}
		s.step(held, &phase, twiddlesAt(b, s.table, phase.Twiddles, block))
		b.If(phase.Exchange.NonZero(), func() {
			next := route(i.Add(ir.Const(1)))
			held.Set(exchange(heldOf(held.Get()), &phase, next, i.NonZero()).words())
			position.Set(next[routePosition])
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
	p := s.p
	group := p.LastGroup.NonZero().Select(p.LastGroup.Sub(s.b.Group()), s.b.Group())
	n := s.b.When(p.Degree.Ne(ir.Const(1)), []ir.Word{group}, func() []ir.Word {
		n, _ := group.DivMod(p.Degree)
		return []ir.Word{n}
	})[0]
	s.term = group.Sub(n.Mul(p.Degree))

	// A tile of short columns holds several.
	colGroup := n.ShrBy(p.TileBits)
	s.col = colGroup.ShlBy(ir.Const(s.tileBits).Add(p.TileBits).Sub(p.LogN))
	tile := n.Sub(colGroup.ShlBy(p.TileBits))
	tile = p.ReverseTiles.NonZero().Select(kernels.ReverseBits(tile, p.TileBits), tile)
	for _, field := range p.Fields {
		s.origin = s.origin.Add(tile.And(field.Mask).ShlBy(field.Shift))
	}
}

// place splits a position into a row, and a column of the tile.
func (s *pass) place(position ir.Word) (row, col ir.Word) {
	col = position.ShrBy(s.p.LogN)
	return position.Sub(col.ShlBy(s.p.LogN)), col
}

// visit calls access for each of the thread's elements that the matrix has, given the place of the first.
func (s *pass) visit(side *sideParams[ir.Word], row, col ir.Word, access func(j int, at ir.Word)) {
	col = col.Add(s.col)
	first := engine.Index(side.Layout, row, col).Mul(s.p.Degree).Add(s.term)
	element := func(j int) { access(j, first.Add(side.Offsets[j])) }
	rows, cols := side.Rows.Max(row).Sub(row), s.p.Cols.Max(col).Sub(col) // that are left
	s.b.IfElse(side.LastRow.Lt(rows).And(side.LastCol.Lt(cols)), func() {
		for j := range radix {
			element(j)
		}
	}, func() {
		for j := range radix {
			s.b.If(side.Down[j].Lt(rows).And(side.Across[j].Lt(cols)), func() { element(j) })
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

// slotWords is the number of words of an element that go through workgroup memory at once.
func slotWords(target ir.Target) int { return min(2, target.WorkgroupBytes/(4<<maxTileBits)) }

// exchanger returns the function that moves elements between threads. inUse says
// that some may still be reading the slots.
func (s *pass) exchanger() func(held, *phaseParams[ir.Word], []ir.Word, ir.Bool) held {
	width := slotWords(s.b.Target)
	slots := s.b.Shared("slots", 1<<s.tileBits, width)
	return func(x held, phase *phaseParams[ir.Word], route []ir.Word, inUse ir.Bool) held {
		to := []ir.Word{route[routeWrite]}
		for _, bit := range phase.Write {
			for _, slot := range to {
				to = append(to, slot.Xor(bit))
			}
		}
		words := x.words()
		for w := 0; w < 2; w += width {
			s.b.If(inUse.Or(ir.Truth(w > 0)), s.b.Barrier)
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
