package kernels

import "github.com/starkgpu/starkgpu/internal/ir"

// Field is the arithmetic that batch inversion needs, on elements of type E.
type Field[E any] interface {
	One() E
	IsZero(x E) ir.Bool
	Mul(x, y E) E
	// Inverse is never given zero.
	Inverse(x E) E
	// Words and FromWords carry any element that the other methods take or return.
	Words(x E) []ir.Word
	FromWords(words []ir.Word) E
}

// Batch is a thread's share of a batch inversion.
type Batch[E any] struct {
	Count int
	// Unrolled keeps the elements in registers, at the price of three copies of
	// Mul for each. Otherwise there is a device loop, and Load runs twice for each.
	Unrolled bool
	Load     func(i ir.Word) E
	Store    func(i ir.Word, inverse E)
}

// BatchInvert inverts every thread's elements by Montgomery's trick, and takes 0
// to 0. All threads of the workgroup must reach it. Each multiplies up its own
// elements; the first warp does the same with those products, and so makes the
// only true inversions. No branch or address depends on the elements.
//
// It takes one element of workgroup memory for each thread.
func BatchInvert[E any](b *ir.Builder, f Field[E], batch Batch[E]) {
	products := newElements(f, b.Threads(), b.Shared, "products")
	invertChain(b, f, batch, func(product E) E {
		products.store(b.Thread(), product)
		b.Barrier()
		b.If(b.Thread().Lt(ir.Const(ir.WarpSize)), func() {
			at := func(i ir.Word) ir.Word { return i.Mul(ir.Const(ir.WarpSize)).Add(b.Thread()) }
			invertChain(b, f, Batch[E]{
				Count: b.Threads() / ir.WarpSize, Unrolled: batch.Unrolled,
				Load:  func(i ir.Word) E { return products.load(at(i)) },
				Store: func(i ir.Word, inverse E) { products.store(at(i), inverse) },
			}, f.Inverse)
		})
		b.Barrier()
		return products.load(b.Thread())
	})
}

// invertChain uses 1/x[i] = (x[0]...x[i-1]) / (x[0]...x[i]), from the last
// element back. A zero would wipe out the product, so 1 takes its place.
func invertChain[E any](b *ir.Builder, f Field[E], batch Batch[E], invert func(E) E) {
	orOne := func(x E) E { return f.FromWords(f.IsZero(x).SelectAll(f.Words(f.One()), f.Words(x))) }
	unlessZero := func(x, inverse E) E { return f.FromWords(f.IsZero(x).SelectAll(f.Words(x), f.Words(inverse))) }

	if batch.Unrolled {
		x, upTo := make([]E, batch.Count), make([]E, batch.Count)
		for i := range x {
			x[i] = batch.Load(ir.Const(i))
		}
		upTo[0] = orOne(x[0])
		for i := 1; i < len(x); i++ {
			upTo[i] = f.Mul(upTo[i-1], orOne(x[i]))
		}
		inverse := invert(upTo[len(x)-1])
		for i := len(x) - 1; i > 0; i-- {
			batch.Store(ir.Const(i), unlessZero(x[i], f.Mul(inverse, upTo[i-1])))
			inverse = f.Mul(inverse, orOne(x[i]))
		}
		batch.Store(ir.Const(0), unlessZero(x[0], inverse))
		return
	}

	before := newElements(f, batch.Count, b.Local, "before")
	fold := func(initial E, step func(i ir.Word, state E) E) E {
		return f.FromWords(b.Fold(ir.Const(0), ir.Const(batch.Count), f.Words(initial), func(i ir.Word, state []ir.Word) []ir.Word {
			return f.Words(step(i, f.FromWords(state)))
		}))
	}
	product := fold(f.One(), func(i ir.Word, product E) E {
		before.store(i, product)
		return f.Mul(product, orOne(batch.Load(i)))
	})
	fold(invert(product), func(n ir.Word, inverse E) E {
		i := ir.Const(batch.Count - 1).Sub(n)
		x := batch.Load(i)
		batch.Store(i, unlessZero(x, f.Mul(inverse, before.load(i))))
		return f.Mul(inverse, orOne(x))
	})
}

// elements is an array of field elements, kept word by word so that neighbours lie in distinct banks.
type elements[E any] struct {
	field         Field[E]
	array         *ir.Array
	length, words int
}

func newElements[E any](f Field[E], length int, declare func(string, int, int) *ir.Array, name string) elements[E] {
	words := len(f.Words(f.One()))
	return elements[E]{f, declare(name, length*words, 1), length, words}
}

func (e elements[E]) load(i ir.Word) E {
	words := make([]ir.Word, e.words)
	for w := range words {
		words[w] = e.array.LoadAt(i, w*e.length)[0]
	}
	return e.field.FromWords(words)
}

func (e elements[E]) store(i ir.Word, x E) {
	for w, word := range e.field.Words(x) {
		e.array.StoreAt(i, w*e.length, word)
	}
}
