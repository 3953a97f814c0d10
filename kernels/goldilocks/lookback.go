package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
)

// lookBack finds a scan's carries within its one pass. Each workgroup posts its
// tile's total as soon as it has it, and later the result through its tile. With
// n threads, it joins the totals of the n - 1 tiles before its own and the
// result through the one before those, a thread waiting for each. So only one
// tile in n is on the chain of waits.
//
// Tiles go to workgroups in the order in which those start, so all that is
// waited for is already running.
type lookBack struct {
	f       runs
	p       *scanParams[ir.Word]
	notices ir.Atomics // word 0 counts the workgroups; then each has two notices
	ticket  ir.Word
}

// The kinds of notice.
const (
	tileTotal = iota
	throughTile
)

// noticeWords is the size of a notice. Each of its words is zero until it is
// written, so it needs no flag and no fence: those of the Value have their lowest
// bits set, and one more holds the true ones.
func noticeWords(degree int) int { return 2*degree + 1 }

func newNotices(j *engine.Job, groups, degree int) engine.View {
	notices := j.Scratch(1+2*groups*noticeWords(degree), 1, 4)
	j.Clear(notices)
	return notices
}

// newLookBack hands the ticket round through node 0, which the tree does not use.
func newLookBack(f runs, p *scanParams[ir.Word], tree Elems) lookBack {
	b, zero := f.Base.B, ir.Const(0)
	notices := b.Atomics("notices")
	b.If(b.Thread().IsZero(), func() { tree.StoreAt(zero, 0, notices.Add(zero, ir.Const(1)), zero) })
	b.Barrier()
	return lookBack{f, p, notices, tree.LoadAt(zero, 0)[0]}
}

func (l lookBack) group() ir.Word { return l.ticket }

func (l lookBack) replace(tree Elems, _, order ir.Word) {
	f, b := l.f, l.f.Base.B
	b.If(b.Thread().IsZero(), func() { l.post(ir.Const(tileTotal), Load(tree, root, f.Degree)) })
	earlier := f.when(b.Thread().Lt(order), f.empty(), func() Value {
		kind := b.Thread().Eq(ir.Const(b.Threads()-1)).Select(ir.Const(throughTile), ir.Const(tileTotal))
		return l.await(l.ticket.Sub(b.Thread()).Sub(ir.Const(1)), kind)
	})
	carry := f.gather(earlier, func(k ir.Word) Value { return f.param(ir.ParamAt(l.p.TilePowers[:], k)) })
	b.If(b.Thread().IsZero(), func() {
		l.post(ir.Const(throughTile), f.join(Load(tree, root, f.Degree), carry, f.param(l.p.TilePowers[0])))
		Store(tree, root, carry)
	})
}

// word returns the place of word i of a workgroup's notice.
func (l lookBack) word(ticket, kind ir.Word, i int) ir.Word {
	return ticket.Shl(1).Add(kind).Mul(ir.Const(noticeWords(l.f.Degree))).Add(ir.Const(1 + i))
}

func (l lookBack) post(kind ir.Word, x Value) {
	words, lowest := l.f.Words(x), ir.Const(1)
	for i, w := range words {
		l.notices.Store(l.word(l.ticket, kind, i), w.Or(ir.Const(1)))
		lowest = lowest.Or(w.Low(1).Shl(1 + i))
	}
	l.notices.Store(l.word(l.ticket, kind, len(words)), lowest)
}

func (l lookBack) await(ticket, kind ir.Word) Value {
	n := noticeWords(l.f.Degree)
	notice := l.f.Base.B.Await(n, func() (words []ir.Word, ready ir.Bool) {
		written := ir.Const(1)
		for i := range n {
			words = append(words, l.notices.Load(l.word(ticket, kind, i)))
			written = written.And(words[i])
		}
		return words, written.NonZero()
	})
	words, lowest := notice[:n-1], notice[n-1]
	for i, w := range words {
		words[i] = w.Sub(ir.Const(1)).Or(lowest.Shr(1 + i).Low(1))
	}
	return l.f.FromWords(words)
}
