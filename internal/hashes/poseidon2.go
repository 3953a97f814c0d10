package hashes

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/starkgpu/starkgpu/internal/algebra"
)

// MaxWidth is the length of the longest state of Poseidon2.
const MaxWidth = 24

// Poseidon2 is one such permutation. Its numbers are plain values in Goldilocks, and stored words in a 31-bit field.
type Poseidon2 struct {
	Shape
	// Constants has one for each lane of each full round, and then one for each partial round.
	Constants []algebra.Elem
	// Digest identifies the constants and the matrices.
	Digest [sha256.Size]byte

	degree            int
	schedule, factors []uint64   // the constants and the diagonal, as simd.Poseidon2 takes them
	positives         int        // likewise
	single            *sync.Pool // of Planes with one state
}

// Shape is all of a permutation but its round constants, and so is what a kernel is specialised on.
type Shape struct {
	Field                     *algebra.Field
	Width                     int
	FullRounds, PartialRounds int // the partial rounds come after half of the full ones
	M4                        M4
	// Diagonal starts with d in a partial round's y[i] = d[i] x[i] + sum(x).
	Diagonal [MaxWidth]algebra.Elem
	Mode     Mode
}

// Mode says what surrounds the permutation of a 31-bit field, in a hash that does not use it as Plonky3 does.
type Mode uint8

// The modes. A sponge always absorbs in its first lanes.
const (
	// Plain has the digest in the first lanes too.
	Plain Mode = iota
	// CapacityFirst moves the last lanes, which are the capacity and the digest, to the front for the permutation and then back.
	CapacityFirst
	// FeedForward adds the input to the output. The digest is in the last lanes.
	FeedForward
)

// DigestLane returns where the digest starts.
func (s Shape) DigestLane() int {
	if s.Mode == Plain {
		return 0
	}
	return s.Width - DigestBytes/s.Field.Bytes()
}

// InMode runs a permutation of the lanes in place, in the shape's mode. A lane has so many items of the state, and add sets x to x + y.
func InMode[T any](s Shape, state []T, permute func([]T), add func(x, y []T)) {
	switch cut := s.DigestLane() * len(state) / s.Width; s.Mode {
	case Plain:
		permute(state)
	case CapacityFirst:
		copy(state, slices.Concat(state[cut:], state[:cut]))
		permute(state)
		copy(state, slices.Concat(state[len(state)-cut:], state[:len(state)-cut]))
	case FeedForward:
		input := slices.Clone(state)
		permute(state)
		add(state, input)
	}
}

// M4 names the 4 x 4 matrix of the external layer.
type M4 uint8

// The matrices.
const (
	Plonky3M4 M4 = iota // rows 2311, 1231, 1123, 3112
	HorizenM4           // rows 5713, 4611, 1357, 1146
)

// Widths lists those that a field's permutations may have.
func Widths(f *algebra.Field) []int {
	if f == algebra.Goldilocks {
		return []int{8, 12, 16}
	}
	return []int{16, 24}
}

// Degree returns that of the S-box: the least for which it permutes the field.
func (s Shape) Degree() int {
	gcd := func(a, b uint64) uint64 {
		for b != 0 {
			a, b = b, a%b
		}
		return a
	}
	degree := 3
	for gcd(uint64(degree), s.Field.Modulus-1) != 1 {
		degree += 2
	}
	return degree
}

func (s Shape) String() string {
	return fmt.Sprintf("Poseidon2 %s %d %.3x", s.Field.Family, s.Width, sha256.Sum256(fmt.Append(nil, s.FullRounds, s.PartialRounds, s.M4, s.Diagonal, s.Mode)))
}

// NewPoseidon2 takes the constants of the full rounds end to end, those of the partial rounds, and the diagonal, all as they are stored.
func NewPoseidon2(f *algebra.Field, m4 M4, full, partial, diagonal []algebra.Elem) *Poseidon2 {
	p := &Poseidon2{Shape: Shape{Field: f, Width: len(diagonal), FullRounds: len(full) / len(diagonal), PartialRounds: len(partial), M4: m4}}
	p.Constants = slices.Concat(full, partial)
	copy(p.Diagonal[:], diagonal)
	p.degree, p.factors, p.single = p.Degree(), cast[uint64](slices.Clone(diagonal)), new(sync.Pool)
	if ks, positives := halvings(f, diagonal); positives > 0 {
		p.factors, p.positives = ks, positives
	}
	p.schedule = cast[uint64](slices.Concat(full[:len(full)/2], partial, full[len(full)/2:]))
	for i := 0; i < len(p.schedule) && f != algebra.Goldilocks; i++ {
		p.schedule[i] -= f.Modulus
	}
	if f == algebra.Goldilocks {
		for _, numbers := range [][]algebra.Elem{p.Constants, p.Diagonal[:]} {
			for i, x := range numbers {
				numbers[i] = algebra.Elem(f.Value(x))
			}
		}
	}
	p.Digest = sha256.Sum256(fmt.Append(nil, f.Modulus, p.Width, p.FullRounds, p.M4, p.Diagonal, p.Constants))
	return p
}

// halvings recognises a diagonal like Plonky3's in a 31-bit field, and describes it for simd.Poseidon2.
func halvings(f *algebra.Field, diagonal []algebra.Elem) (ks []uint64, positives int) {
	start := plonky3Start(f)
	if f == algebra.Goldilocks || !slices.Equal(diagonal[:len(start)], start) {
		return nil, 0
	}
	ks = slices.Repeat([]uint64{1}, len(start))
	for i, d := range diagonal[len(start):] {
		k := 1
		for k <= f.TwoAdicity && d != f.InverseOfPowerOfTwo(k) && d != f.Neg(f.InverseOfPowerOfTwo(k)) {
			k++
		}
		if k > f.TwoAdicity {
			return nil, 0
		}
		if ks = append(ks, uint64(k)); d == f.InverseOfPowerOfTwo(k) {
			if positives++; positives != i+1 {
				return nil, 0
			}
		}
	}
	return ks, positives
}

// Permute permutes a state of elements as they are stored.
func (p *Poseidon2) Permute(state []algebra.Elem) {
	if p.Field == algebra.Goldilocks || p.in(&instructions) == nil {
		p.permuteOne(state)
		return
	}
	// In a 31-bit field a whole vector of states takes less time than one does without.
	s, ok := p.single.Get().(*Planes)
	if !ok {
		s = NewPlanes(p)
		s.Reset(1)
	}
	defer p.single.Put(s)
	for i, x := range state {
		s.Lane(i)[0] = uint32(x)
	}
	s.Permute()
	for i := range state {
		state[i] = algebra.Elem(s.Lane(i)[0])
	}
}

// permuteOne is Permute in plain Go.
func (p *Poseidon2) permuteOne(state []algebra.Elem) {
	if p.Field != algebra.Goldilocks {
		if p.Mode == Plain { // which lets the state stay on the stack
			p.permute31(cast[uint64](state))
			return
		}
		lanes := slices.Clone(state)
		InMode(p.Shape, lanes, func(x []algebra.Elem) { p.permute31(cast[uint64](x)) }, func(x, y []algebra.Elem) {
			for i := range x {
				x[i] = p.Field.Add(x[i], y[i])
			}
		})
		copy(state, lanes)
		return
	}
	for i, x := range state {
		state[i] = algebra.Elem(p.Field.Value(x))
	}
	p.permuteValues(cast[uint64](state))
	for i, x := range state {
		state[i] = p.Field.New(uint64(x))
	}
}

func (p *Poseidon2) partialConstants() []algebra.Elem { return p.Constants[p.FullRounds*p.Width:] }
