package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
)

// A noticeBoard is zeroed memory through which running workgroups pass Values.
// Word 0 counts the workgroups, and then each has a notice of each kind.
//
// Every word of a notice is zero until it is written, so it needs no flag and no
// fence: those of the Value have their lowest bits set, and one more holds the true ones.
type noticeBoard struct {
	f     Field
	words ir.Atomics
}

// The kinds of notice.
var tileTotal, throughTile = ir.Const(0), ir.Const(1)

// noticeWords is the size of a notice. They lie close together, since each workgroup reads hundreds.
func noticeWords(degree int) int { return 2*degree + 1 }

func newNoticeBoard(j *engine.Job, groups, degree int) engine.View {
	board := j.Scratch((1+2*groups)*noticeWords(degree), 1, 4)
	j.Clear(board)
	return board
}

// ticket returns the number of workgroups that started before this one.
func (n noticeBoard) ticket() ir.Word {
	b, zero := n.f.Base.B, ir.Const(0)
	drawn := b.Shared("ticket", 1, 1)
	b.If(b.Thread().IsZero(), func() { drawn.Store(zero, n.words.Add(zero, ir.Const(1))) })
	b.Barrier()
	return drawn.Load(zero)[0]
}

// word returns the place of word i of a workgroup's notice.
func (n noticeBoard) word(ticket, kind ir.Word, i int) ir.Word {
	return ticket.Shl(1).Add(kind).Add(ir.Const(1)).Mul(ir.Const(noticeWords(n.f.Degree))).Add(ir.Const(i))
}

func (n noticeBoard) post(ticket, kind ir.Word, x Value) {
	words, lowest := n.f.Words(x), ir.Const(1)
	for i, w := range words {
		n.words.Store(n.word(ticket, kind, i), w.Or(ir.Const(1)))
		lowest = lowest.Or(w.Low(1).Shl(1 + i))
	}
	n.words.Store(n.word(ticket, kind, len(words)), lowest)
}

func (n noticeBoard) await(ticket, kind ir.Word) Value {
	size := noticeWords(n.f.Degree)
	notice := n.f.Base.B.Await(size, func() (words []ir.Word, ready ir.Bool) {
		written := ir.Const(1)
		for i := range size {
			words = append(words, n.words.Load(n.word(ticket, kind, i)))
			written = written.And(words[i])
		}
		return words, written.NonZero()
	})
	words, lowest := notice[:size-1], notice[size-1]
	for i, w := range words {
		words[i] = w.Sub(ir.Const(1)).Or(lowest.Shr(1 + i).Low(1))
	}
	return n.f.FromWords(words)
}
