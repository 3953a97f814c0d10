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
// that is two words: plain if it is coarse, and in Montgomery form if it is fine.
// Without, it is the four limbs of Short.
//
// A table's entries are four words. Each block has 16 twiddles, and the entries
// of 16 blocks are interleaved, so that threads of adjacent blocks read adjacent entries.
type twiddle []ir.Word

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

func loadTwiddles(b *ir.Builder, buffer *ir.Buffer, table, block ir.Word) (twiddles [radix]twiddle) {
	first, size := firstEntry(b, table, block), twiddleWords(b.Target)
	var entry []ir.Word
	for j := range twiddles {
		if len(entry) == 0 {
			entry = buffer.LoadAt(first, j*size/4<<interleaveBits)
		}
		twiddles[j], entry = entry[:size], entry[size:]
	}
	return twiddles
}

// coarse returns x * w, unreduced.
func (w twiddle) coarse(f Base, x Elem) Lazy {
	if f.B.Target.WideMultiply {
		return UnpackWide(f.WideProduct(x, ElemOf(w)))
	}
	var short Lazy
	for k := range short {
		short[k] = limb.Int{Word: w[k], Min: -ShortBound, Max: ShortBound}
	}
	return NarrowProduct(x, short, 10) // the low part is the smaller, so that four levels of sums fit
}

// fine returns x * w.
func (w twiddle) fine(f Base, x Elem) Elem {
	if f.B.Target.WideMultiply {
		return f.Mul(x, ElemOf(w))
	}
	return w.coarse(f, x).Reduce()
}

// twiddles describes a table: twiddle j of block k is scale[j] * ratio[j]^k.
type twiddles struct {
	start, blockBits int
	reversed         bool // blocks are in bit-reversed order
	fine             bool
	scale, ratio     [radix]fr.Element
}

type twiddleKernel struct{}

type twiddleParams[W ir.Param] struct {
	Powers                     [radix]struct{ Scale, Ratio Element[W] }
	Start, BlockBits, Reversed W
}

func (twiddleKernel) Build(b *ir.Builder) {
	p, size := ir.Params[twiddleParams[ir.Word]](b), twiddleWords(b.Target)
	table := b.Data("table", size)
	block := b.Group().Shl(threadBits - registerBits).Add(b.Thread().Low(threadBits - registerBits))
	j := b.Thread().Shr(threadBits - registerBits)
	b.If(block.ShrBy(p.BlockBits).IsZero(), func() {
		power := ir.ParamAt(p.Powers[:], j)
		w := Base{b}.Pow(power.Scale, power.Ratio, p.Reversed.NonZero().Select(kernels.ReverseBits(block, p.BlockBits), block))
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
	p := twiddleParams[uint32]{Start: uint32(t.start), BlockBits: uint32(t.blockBits), Reversed: Flag(t.reversed)}
	for i, scale := range t.scale {
		if !t.fine || !j.Target().WideMultiply {
			scale = fr.Element{scale.Uint64()} // a plain number times one in Montgomery form is plain
		}
		p.Powers[i].Scale, p.Powers[i].Ratio = Param(scale), Param(t.ratio[i])
	}
	engine.Launch(j, twiddleKernel{}, engine.Groups(radix<<t.blockBits, ir.MaxThreads), &p, table)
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
// (Shift * w^k)^(d 2^m). The part of that which depends on k mod 2^a, its block, is
// the twiddle; the rest is the step's own small transform.
func (pl *plan) fillTable(j *engine.Job, t spec.Transform, table engine.View) {
	engine.Put(j, table.Slice(0, len(pl.routes)), pl.routes)
	for n, s := range pl.steps {
		shift := spec.Squared(t.Shift, pl.logN-s.slot-s.bits)
		root := spec.Squared(t.Root, spec.TwoAdicity-s.slot-s.bits)
		last := n == len(pl.steps)-1
		coarse := twiddles{start: s.coarse, blockBits: s.slot - s.fineBits, reversed: pl.dstReversed}
		for i := range radix {
			d := uint64(pl.digit(s, i))
			coarse.scale[i], coarse.ratio[i] = spec.Pow(shift, d), spec.Pow(root, d)
			if last {
				coarse.scale[i].Mul(&coarse.scale[i], &t.Scale)
				coarse.ratio[i].Mul(&coarse.ratio[i], &t.Ratio)
			}
		}
		if s.fineBits > 0 {
			// The low bits of a block's number are the low bits of k or, in reversed order, the high ones.
			fine := twiddles{start: s.fine, blockBits: s.fineBits, reversed: pl.dstReversed, fine: true, ratio: coarse.ratio}
			high, below := &coarse, fine.blockBits
			if pl.dstReversed {
				high, below = &fine, coarse.blockBits
			}
			for i := range radix {
				fine.scale[i], high.ratio[i] = fr.One(), spec.Squared(high.ratio[i], below)
			}
			fine.fill(j, table)
		}
		coarse.fill(j, table)

		if last && pl.hasRatio {
			// The twiddles hold Ratio^(k mod 2^a). The last step's own bits of k exist only after it.
			after := twiddles{start: pl.ratioTable, fine: true}
			for i := range radix {
				after.scale[i] = spec.Pow(spec.Squared(t.Ratio, s.slot), uint64(spec.Reverse(i%(1<<s.bits), s.bits)))
			}
			after.fill(j, table)
		}
	}
}
