package ntt

import (
	"fmt"
	"hash/crc32"
	"unique"

	"github.com/starkgpu/starkgpu/internal/algebra"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels"
	"github.com/starkgpu/starkgpu/kernels/arith"
	"github.com/starkgpu/starkgpu/kernels/arith/prime"
)

// A pass of a transform reads each element once and writes it once. A workgroup
// holds a tile of up to 4096 elements, 16 to a thread, and takes it through a list of
// phases. In a phase each thread multiplies its elements by twiddles and
// transforms them by radix 16; then the threads exchange elements.
//
// Which elements make a tile, and who holds which when, is an itinerary that route.go
// works out. One kernel thus serves every length, order, root and coset of a field.
const (
	registerBits = prime.Levels
	maxTileBits  = registerBits + kernels.ThreadBits
	minTileBits  = maxTileBits - 1
	radix        = 1 << registerBits
	// maxPhases is three steps, an exchange before them and a scaling after them.
	maxPhases = 5
	// maxFields is the number of runs of bits that a tile's own bits can leave between them.
	maxFields = 3
)

// residentThreads shares out a multiprocessor's 65,536 registers, by the words of each element that a thread holds.
// Two words get 80 registers, since Goldilocks spreads a step's elements over 64 limbs.
var residentThreads = map[int]int{1: 1024, 2: 768, 4: 512}

// passKernel is the pass. A transform is linear, so it takes an extension's coefficients
// apart: Lanes of them in each thread, and the other parts in neighbouring workgroups.
type passKernel struct {
	Field           *algebra.Field // a prime field
	Lanes, TileBits int
	Product         bool // it multiplies what it reads by a second matrix

	// With these set, the kernel is specialised: it has one itinerary compiled in, for columns
	// of a tile or more. Addresses are then immediates.
	Itinerary unique.Handle[itinerary[uint32]]
	Parts     int
	// The rows of a side, if every thread has the same elements below that. It then needs no checks, and its zeros no arithmetic.
	SrcRows, DstRows int
}

func (k passKernel) specialised() bool { return k.Parts > 0 }

func (k passKernel) String() string {
	name := fmt.Sprintf("NTT pass %v, %d lanes, tile 2^%d, product %t", k.Field, k.Lanes, k.TileBits, k.Product)
	if k.specialised() {
		name += fmt.Sprintf(", %d parts, rows %d %d, itinerary %08x", k.Parts, k.SrcRows, k.DstRows, crc32.ChecksumIEEE(fmt.Append(nil, k.Itinerary.Value())))
	}
	return name
}

type pass struct {
	passKernel
	b     *ir.Builder
	p     *passParams[ir.Word]
	it    *itinerary[ir.Word] // p's, or the same as constants
	f     arith.Field
	table *ir.Buffer

	part, col, origin ir.Word // of the tile
}

func newPass(b *ir.Builder, k passKernel) *pass {
	p := ir.Params[passParams[ir.Word]](b)
	s := &pass{passKernel: k, b: b, p: p, it: &p.Itinerary, f: arith.New(b, k.Field)}
	if k.specialised() {
		var words []ir.Word
		for _, word := range engine.Cast[uint32]([]itinerary[uint32]{k.Itinerary.Value()}) {
			words = append(words, ir.Const(word))
		}
		s.it, p.Parts = new(ir.Like(p.Itinerary, words)), ir.Const(k.Parts)
	}
	return s
}

// held is a thread's elements, by lane.
type held []prime.Sixteen

// item returns the words of element j, as memory has them.
func (x held) item(j int) (words []ir.Word) {
	for _, lane := range x {
		words = append(words, lane[j]...)
	}
	return words
}

// heldOf undoes item.
func (k passKernel) heldOf(items [radix][]ir.Word) held {
	x := make(held, k.Lanes)
	for j, words := range items {
		for lane := range x {
			x[lane][j] = words[lane*k.Field.Words:][:k.Field.Words]
		}
	}
	return x
}

func (k passKernel) itemWords() int { return k.Lanes * k.Field.Words }

func (k passKernel) Build(b *ir.Builder) {
	b.SetThreads(1 << (k.TileBits - registerBits))
	b.SetResident(residentThreads[k.itemWords()] / b.Threads())
	b.StartEarly()
	s := newPass(b, k)
	dst, src := b.Data("dst", k.itemWords()), b.Data("src", k.itemWords())
	s.table = b.Table("table", entryWords)
	s.locateTile()
	route := func(i ir.Word) []ir.Word {
		return s.table.Load(s.it.Routes.Add(i.Mul(ir.Const(b.Threads()))).Add(b.Thread()))
	}
	position := ir.Let(b, route(ir.Const(0))[routePosition])
	loaded := s.load(src, &s.p.Src, position.Get())
	if k.Product {
		for j, y := range s.load(b.Data("factor", k.itemWords()), &s.p.Factor, position.Get())[0] {
			loaded[0][j] = s.f.Prime.Mul(loaded[0][j], y)
		}
	}
	x, exchange := ir.Let(b, loaded), s.exchanger()
	s.eachPhase(func(i ir.Word, phase *phaseParams[ir.Word]) {
		var block ir.Word
		for _, field := range phase.Block {
			block = block.Or(s.origin.Add(position.Get()).ShrBy(field.Shift).And(field.Mask))
		}
		s.step(x, phase, s.twiddles(phase.Twiddles, block))
		b.If(phase.Exchange.NonZero(), func() {
			next := route(i.Add(ir.Const(1)))
			x.Set(exchange(x.Get(), phase, next, i.NonZero()))
			position.Set(next[routePosition])
		})
	})
	s.store(dst, position.Get(), x.Get())
}

// eachPhase runs every phase: in a loop, or one after another if the kernel is specialised.
func (s *pass) eachPhase(run func(i ir.Word, phase *phaseParams[ir.Word])) {
	if count, known := s.it.PhaseCount.Constant(); known {
		for i := range count {
			run(ir.Const(i), &s.it.Phases[i])
		}
		return
	}
	s.b.For(ir.Const(0), s.it.PhaseCount, func(i ir.Word) {
		phase := ir.ParamAt(s.it.Phases[:], i)
		run(i, &phase)
	})
}

func (s *pass) step(x ir.Var[held], phase *phaseParams[ir.Word], w prime.Twiddles) {
	b, f := s.b, s.f.Prime
	is := func(kind stepKind) ir.Bool { return phase.Step.Eq(ir.Const(kind)) }
	eachLane := func(step func(prime.Sixteen) prime.Sixteen) func() {
		return func() {
			lanes := x.Get()
			for i, lane := range lanes {
				lanes[i] = step(lane)
			}
			x.Set(lanes)
		}
	}
	b.IfElse(is(fullStep), eachLane(func(x prime.Sixteen) prime.Sixteen { return f.Step(x, w) }), func() {
		b.IfElse(is(bareStep), eachLane(func(x prime.Sixteen) prime.Sixteen { return f.Step(x, nil) }), func() {
			b.If(is(shortStep), eachLane(func(x prime.Sixteen) prime.Sixteen {
				return f.ShortStep(x, w, phase.Twiddles.NonZero(), phase.Levels)
			}))
		})
	})
}
