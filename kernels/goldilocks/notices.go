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

// noticeWords holds a Value of any degree, and is a whole sector of the cache.
const noticeWords = 8

func newNoticeBoard(j *engine.Job, groups int) engine.View {
	board := j.Scratch((1+2*groups)*noticeWords, 1, 4)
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

// at returns the first word of a workgroup's notice.
func (noticeBoard) at(ticket, kind ir.Word) ir.Word {
	return ticket.Shl(1).Add(kind).Add(ir.Const(1)).Mul(ir.Const(noticeWords))
}

func (n noticeBoard) post(ticket, kind ir.Word, x Value) {
	words, lowest := n.f.Words(x), ir.Const(1)
	for i, w := range words {
		words[i], lowest = w.Or(ir.Const(1)), lowest.Or(w.Low(1).Shl(1+i))
	}
	var notice [noticeWords]ir.Word
	for i, size := 0, copy(notice[:], append(words, lowest)); i < size; i += 4 {
		n.words.StoreFour(n.at(ticket, kind).Add(ir.Const(i)), [4]ir.Word(notice[i:]))
	}
}

func (n noticeBoard) await(ticket, kind ir.Word) Value {
	size := 2*n.f.Degree + 1
	notice := n.f.Base.B.Await(size, func() (words []ir.Word, ready ir.Bool) {
		for len(words) < size {
			words = append(words, n.words.LoadFour(n.at(ticket, kind).Add(ir.Const(len(words))))...)
		}
		written := ir.Const(1)
		for _, w := range words[:size] {
			written = written.And(w)
		}
		return words[:size], written.NonZero()
	})
	words, lowest := notice[:size-1], notice[size-1]
	for i, w := range words {
		words[i] = w.Sub(ir.Const(1)).Or(lowest.Shr(1 + i).Low(1))
	}
	return n.f.FromWords(words)
}
