package main

import "github.com/starkgpu/starkgpu/field"

// A transcript derives the challenges from all that the prover has sent before
// them. It is a duplex sponge, like Plonky3's challenger.
type transcript struct {
	state    []field.Element
	absorbed int // lanes that have been overwritten since the last permutation
	unread   int // lanes of its output that are still to be drawn
}

func newTranscript(s statement) transcript {
	t := transcript{state: make([]field.Element, hash.Width())}
	for _, n := range []int{s.rows, s.cols, s.queries, s.workBits} {
		t.absorb(field.NewElement(uint64(n)))
	}
	t.absorb(s.result)
	return t
}

func (t *transcript) permute() {
	check(hash.Permute(t.state))
	t.absorbed, t.unread = 0, hash.Rate()
}

func (t *transcript) absorb(elements ...field.Element) {
	for _, x := range elements {
		t.state[t.absorbed], t.unread = x, 0
		if t.absorbed++; t.absorbed == hash.Rate() {
			t.permute()
		}
	}
}

func (t *transcript) draw() field.Element {
	if t.unread == 0 {
		t.permute()
	}
	t.unread--
	return t.state[t.unread]
}

func (t *transcript) challenge() scalar { return scalar{field.E2{A0: t.draw(), A1: t.draw()}} }

// index draws a number below n, a power of two.
func (t *transcript) index(n int) int {
	x := t.draw()
	return int(x.Uint64() % uint64(n))
}
