package goldilocks

import (
	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels"
	"github.com/starkgpu/starkgpu/kernels/limb"
)

// A twiddle is kept in the form that multiplies fastest. With a wide multiply,
// that is its two stored words. Without, it is the four limbs that Short makes of its plain value.
//
// A table's entries are four words. Each block has 16 twiddles, and the entries
// of 16 blocks are interleaved, so that threads of adjacent blocks read adjacent entries.
const (
	entryBytes     = 16
	interleaveBits = 4
)

func twiddleWords(target ir.Target) int {
	if target.WideMultiply {
		return 2
	}
	return 4
}

// twiddleEntries is the size of a table of 2^blockBits blocks.
func twiddleEntries(target ir.Target, blockBits int) int {
	return radix * twiddleWords(target) / 4 << max(blockBits, interleaveBits)
}

// firstEntry returns where a block's twiddles start, in the table that starts at table.
func firstEntry(b *ir.Builder, table, block ir.Word) ir.Word {
	return table.Add(block.Shr(interleaveBits).Mul(ir.Const(twiddleEntries(b.Target, 0)))).Add(block.Low(interleaveBits))
}

// A twiddleReader reads the twiddles of one block.
type twiddleReader struct {
	table *ir.Buffer
	first ir.Word
}

func twiddlesAt(b *ir.Builder, table *ir.Buffer, start, block ir.Word) twiddleReader {
	return twiddleReader{table, firstEntry(b, start, block)}
}

// A multiplier returns x times twiddle j, as a term for reduceProducts.
type multiplier func(j int, x Elem) Lazy

// multiplier loads each entry when it is first needed.
func (r twiddleReader) multiplier(f Base) multiplier {
	size, entries := twiddleWords(f.B.Target), map[int][]ir.Word{}
	return func(j int, x Elem) Lazy {
		entry := j * size / 4
		if entries[entry] == nil {
			entries[entry] = r.table.LoadAt(r.first, entry<<interleaveBits)
		}
		w := entries[entry][j*size%4:]
		if f.B.Target.WideMultiply {
			return UnpackWide(f.WideProduct(x, ElemOf(w)))
		}
		var short Lazy
		for k := range short {
			short[k] = limb.Int{Word: w[k], Min: -ShortBound, Max: ShortBound}
		}
		return NarrowProduct(x, short, 10) // the low part is the smaller, so that four levels of sums fit
	}
}

// timesOne is the multiplier of twiddles that are all 1, which is 2^64 in Montgomery form.
func (f Base) timesOne(_ int, x Elem) Lazy {
	if f.B.Target.WideMultiply {
		return UnpackWide([4]ir.Word{2: x.Lo, 3: x.Hi})
	}
	return Unpack(x)
}

// reduceProducts reduces a sum of what multipliers return.
func (f Base) reduceProducts(x Lazy) Elem {
	if f.B.Target.WideMultiply {
		return f.Montgomery(x.Wide())
	}
	return x.Reduce()
}

// twiddles describes a table. A block's number is made of k, which has nearBits, and
// d, which has farBits. Its twiddle j is scale[j] * (ratio[j] * far^d)^k.
//
// Both are as a position holds them: k, and above it d bit-reversed or, in reversed
// order, d, and above it k bit-reversed.
type twiddles struct {
	start, nearBits, farBits int
	reversed                 bool
	scale, ratio             [radix]fr.Element
	far                      fr.Element
}

type twiddleKernel struct{}

type twiddleParams[W ir.Param] struct {
	Powers                             [radix]struct{ Scale, Ratio Element[W] }
	Far                                Element[W]
	Start, NearBits, FarBits, Reversed W
}

func (twiddleKernel) Build(b *ir.Builder) {
	p, size, f := ir.Params[twiddleParams[ir.Word]](b), twiddleWords(b.Target), Base{b}
	table := b.Data("table", size)
	block := b.Group().Shl(threadBits - registerBits).Add(b.Thread().Low(threadBits - registerBits))
	j, blockBits := b.Thread().Shr(threadBits-registerBits), p.NearBits.Add(p.FarBits)
	b.If(block.ShrBy(blockBits).IsZero(), func() {
		natural := p.Reversed.NonZero().Select(kernels.ReverseBits(block, blockBits), block)
		high := natural.ShrBy(p.NearBits)
		k, d := natural.Sub(high.ShlBy(p.NearBits)), kernels.ReverseBits(high, p.FarBits)
		power := ir.ParamAt(p.Powers[:], j)
		w := f.Pow(power.Scale, f.Pow(power.Ratio, p.Far, d), k)
		words := w.Words()
		if !b.Target.WideMultiply {
			words = nil
			for _, l := range Short(w) {
				words = append(words, l.Within(-ShortBound, ShortBound))
			}
		}
		perEntry := ir.Const(4 / size)
		entry, within := j.DivMod(perEntry)
		table.Store(firstEntry(b, p.Start, block).Add(entry.Shl(interleaveBits)).Mul(perEntry).Add(within), words...)
	})
}

func (t *twiddles) fill(j *engine.Job, table engine.View) {
	p := twiddleParams[uint32]{
		Far: Param(t.far), Start: uint32(t.start), NearBits: uint32(t.nearBits), FarBits: uint32(t.farBits), Reversed: Flag(t.reversed),
	}
	for i, scale := range t.scale {
		if !j.Target().WideMultiply {
			scale = fr.Element{scale.Uint64()} // a plain number times one in Montgomery form is plain
		}
		p.Powers[i].Scale, p.Powers[i].Ratio = Param(scale), Param(t.ratio[i])
	}
	engine.Launch(j, twiddleKernel{}, engine.Groups(radix<<(t.nearBits+t.farBits), ir.MaxThreads), &p, table)
}

// Flag returns a condition as a launch parameter.
func Flag(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

// fillTable writes the plan's routes and the twiddles of t.
//
// Write the input's index as digits d, and let k be the output's index. A digit
// of weight 2^m, whose step produces the bits of k from bit a up, contributes
// (Shift * w^k)^(d 2^m). The part of that which depends on k mod 2^a is the twiddle;
// the rest is the step's own small transform. An earlier step pays for the bits of k below near.
func (pl *plan) fillTable(j *engine.Job, t spec.Transform, table engine.View) {
	engine.Put(j, table.Slice(0, len(pl.routes)), pl.routes)
	rootOf := func(s *step) fr.Element { return spec.Squared(t.Root, spec.TwoAdicity-s.slot-s.bits) }
	last := &pl.steps[len(pl.steps)-1]
	for n := range pl.steps {
		s := &pl.steps[n]
		if s.twiddles == 0 {
			continue
		}
		w := twiddles{start: s.twiddles, nearBits: s.slot - s.near, reversed: pl.dstReversed}
		scale, ratio := fr.One(), fr.One()
		if s == last {
			scale = t.Scale
		}
		if s == last || s.paysFor == last {
			ratio = t.Ratio
		}
		if s.paysFor != nil {
			w.far, w.farBits = rootOf(s.paysFor), s.paysFor.bits
		}
		shift, root := spec.Squared(t.Shift, pl.logN-s.slot-s.bits), rootOf(s)
		for i := range radix {
			d := uint64(pl.digit(*s, i))
			w.scale[i], w.ratio[i] = spec.Pow(shift, d), spec.Pow(root, d)
			w.scale[i].Mul(&w.scale[i], &scale)
			w.ratio[i] = spec.Squared(*w.ratio[i].Mul(&w.ratio[i], &ratio), s.near)
		}
		w.fill(j, table)
	}
	if pl.hasRatio {
		// The twiddles hold Ratio^(k mod 2^a). The last step's own bits of k exist only after it.
		after := twiddles{start: pl.ratioTable}
		for i := range radix {
			after.scale[i] = spec.Pow(spec.Squared(t.Ratio, last.slot), uint64(spec.Reverse(i%(1<<last.bits), last.bits)))
		}
		after.fill(j, table)
	}
}
