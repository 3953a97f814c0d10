package curve25519

import (
	"slices"

	"github.com/starkgpu/starkgpu/internal/ir"
)

// threads is the size of every workgroup here. Small ones pack better with so many registers to a thread.
const threads = 128

// limitDispatch bounds the items of a dispatch where multiplication is narrow, and so three times slower.
func limitDispatch(b *ir.Builder, items int) {
	if !b.Target.WideMultiply {
		b.SetGroupsPerDispatch(items / threads)
	}
}

// keys is a buffer of records, each of some keys or elements of 32 bytes.
type keys struct {
	*ir.Buffer
	perRecord int
}

func input(b *ir.Builder, name string, perRecord int) keys  { return keys{b.Table(name, 4), perRecord} }
func output(b *ir.Builder, name string, perRecord int) keys { return keys{b.Data(name, 4), perRecord} }

// words returns the k-th key of a record.
func (m keys) words(record ir.Word, k int) []ir.Word {
	at := record.Mul(ir.Const(2 * m.perRecord))
	return slices.Concat(m.LoadAt(at, 2*k), m.LoadAt(at, 2*k+1))
}

// setWords sets the keys of a record, all or the first few.
func (m keys) setWords(record ir.Word, words []ir.Word) {
	for i := 0; 4*i < len(words); i++ {
		m.StoreAt(record.Mul(ir.Const(2*m.perRecord)), i, words[4*i:4*i+4]...)
	}
}

func (m keys) set(record ir.Word, elements ...element) {
	var words []ir.Word
	for _, x := range elements {
		words = append(words, x.words()...)
	}
	m.setWords(record, words)
}

func (f *field) load(m keys, record ir.Word, k int) element { return f.fromWords(m.words(record, k)) }

// itemParams are the parameters of a kernel that has a thread for each item.
type itemParams[W ir.Param] struct {
	Items W
	// Scalars is for items that are pairs of something and a scalar, in which the scalar changes fastest.
	Scalars W
	Option  W // as the kernel says
}

// eachItem declares those parameters, and runs body in the threads that have an item.
func eachItem(b *ir.Builder, body func(p *itemParams[ir.Word], item ir.Word)) {
	b.SetThreads(threads)
	p := ir.Params[itemParams[ir.Word]](b)
	b.If(b.Global().Lt(p.Items), func() { body(p, b.Global()) })
}

// textWords returns the words of some text, filled with zeros.
func textWords(text string) []ir.Word {
	words := make([]ir.Word, (len(text)+3)/4)
	for i := range len(text) {
		words[i/4] = words[i/4].Or(ir.Const(text[i]).Shl(8 * (i % 4)))
	}
	return words
}

// withoutTopBit clears bit 255.
func withoutTopBit(words []ir.Word) []ir.Word {
	return append(slices.Clone(words[:keyWords-1]), words[keyWords-1].Low(31))
}
