package merkle

import (
	"slices"

	"github.com/starkgpu/starkgpu/internal/algebra"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/hashes"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels/arith"
	"github.com/starkgpu/starkgpu/kernels/arith/prime"
	"github.com/starkgpu/starkgpu/kernels/hash/keccak"
	"github.com/starkgpu/starkgpu/kernels/hash/poseidon2"
)

// spongeKernel hashes a message in each team of threads. A launch takes either a run of columns of the base field, or a
// list of taps that says where each lane of each block comes from. So one kernel serves any mix of
// matrices and leaf heights, and the nodes of a tree too. A message that one launch cannot take is suspended,
// and resumed by the next.
type spongeKernel struct {
	permutation
	team int // threads for each message: 1, or poseidon2.TeamSize
}

const (
	// spongeThreads is a warp for each of a multiprocessor's four schedulers, so that a few messages spread over many multiprocessors.
	spongeThreads = 4 * ir.WarpSize
	// spongeSources leaves three of WebGPU's default eight buffers.
	spongeSources = 5
	// spongeTaps is whole blocks of 8, 16, 17 or 34 lanes.
	spongeTaps = 272
)

// A tap is where the messages have one lane: message i at Start + i * step of a source.
type tap[W ir.Param] struct {
	Start W
	Route W // step << routeBits, plus the source's number from 1; 0 leaves the lane as it is
}

const routeBits = 3

// A run is columns of the first source. Lane k of message i is at Start + k * Stride + i.
type run[W ir.Param] struct{ Start, Stride, Lanes W }

type spongeParams[W ir.Param] struct {
	Messages, Dst   W
	Blocks          W
	Permutations    W // one less than Blocks, if the last is left unfinished
	End             W // the lane just past the message, where Keccak pads it; all ones if it goes on
	Digests         W // the sources hold digests, and not elements
	Resume, Suspend W
	Run             run[W]             // if it has lanes, the taps are not used
	Taps            [spongeTaps]tap[W] // nodeRate for each block
}

func (k spongeKernel) String() string {
	if k.team > 1 {
		return "shared sponge " + k.name()
	}
	return "sponge " + k.name()
}

// sponge is the kernel while it is built. A thread's state has lanes member, member + team, ...
type sponge struct {
	spongeKernel
	*spongeParams[ir.Word]
	f               arith.Field
	sources         [spongeSources]*ir.Buffer
	message, member ir.Word
}

// lane returns the number of the thread's i-th lane from first on.
func (s sponge) lane(first ir.Word, i int) ir.Word {
	return first.Add(s.member).Add(ir.Const(i * s.team))
}

// present reports whether a running thread has a message. Teams without one run too, since a shuffle takes the whole warp.
func (s sponge) present() ir.Bool { return ir.Truth(s.team == 1).Or(s.message.Lt(s.Messages)) }

// threads is the size of a workgroup. Teams have few warps, which spread most evenly one at a time.
func (k spongeKernel) threads() int {
	if k.team > 1 {
		return ir.WarpSize
	}
	return spongeThreads
}

func (k spongeKernel) Build(b *ir.Builder) {
	b.SetThreads(k.threads())
	s := sponge{spongeKernel: k, spongeParams: ir.Params[spongeParams[ir.Word]](b), f: arith.New(b, k.Field)}
	s.message, s.member = b.Global().Shr(algebra.Log(k.team)), b.Thread().Low(algebra.Log(k.team))
	build, firstOfWarp, stored := k.build, s.message, 4 // words of a digest that a thread stores at once
	if k.team > 1 {
		build = func(b *ir.Builder) func(poseidon2.State) poseidon2.State { return poseidon2.NewTeam(b, k.Shape) }
		firstOfWarp, stored = s.message.And(ir.Const(-ir.WarpSize/k.team)), k.Field.Words
	}
	dst, suspended := b.Data("dst", stored), b.Data("suspended", k.Field.Words)
	for i := range s.sources {
		s.sources[i] = b.Data("source", k.Field.Words)
	}
	permute := build(b)
	_, permutations := k.limits(b.Target)
	b.SetStepsPerDispatch(s.Permutations, engine.Groups(permutations, k.threads()))

	place := func(i int) ir.Word { return s.lane(ir.Word{}, i).Mul(s.Messages).Add(s.message) }
	b.If(firstOfWarp.Lt(s.Messages), func() {
		lanes := k.Width / k.team
		state := ir.When(b, s.Resume.NonZero().And(s.present()), k.state(make([]ir.Word, lanes*k.Field.Words)), func() (state poseidon2.State) {
			for i := range lanes {
				state = append(state, suspended.Load(place(i)))
			}
			return state
		})
		state = ir.Loop(b, ir.Const(0), s.Blocks, state, func(block ir.Word, state poseidon2.State) poseidon2.State {
			absorbed := ir.Let(b, state)
			b.If(s.present(), func() {
				b.IfElse(s.Run.Lanes.NonZero(), func() { absorbed.Set(s.absorbRun(block, state)) }, func() { absorbed.Set(s.absorbTaps(block, state)) })
			})
			return ir.When(b, block.Lt(s.Permutations), absorbed.Get(), func() poseidon2.State { return permute(absorbed.Get()) })
		})
		b.If(s.present(), func() {
			b.IfElse(s.Suspend.NonZero(), func() {
				for i, x := range state {
					suspended.Store(place(i), x...)
				}
			}, func() {
				digest := s.digest(state)
				at := s.Dst.Add(s.message).Shl(algebra.Log(len(digest) / stored * k.team)).Add(s.member)
				for i := range len(digest) / stored {
					dst.StoreAt(at, i*k.team, digest[i*stored:][:stored]...)
				}
			})
		})
	})
}

// absorbRun takes in a block of the run. A lane past its end loads the last column again, so that no load needs a guard.
func (s sponge) absorbRun(block ir.Word, state poseidon2.State) poseidon2.State {
	first, start := block.Mul(ir.Const(s.rate)), s.Run.Start.Add(s.message)
	lanes, given := make([]prime.Elem, s.rate/s.team), make([]ir.Bool, s.rate/s.team)
	for i := range lanes {
		col := s.lane(first, i)
		lanes[i], given[i] = s.sources[0].Load(col.Min(s.Run.Lanes.Sub(ir.Const(1))).Mul(s.Run.Stride).Add(start)), col.Lt(s.Run.Lanes)
	}
	if s.takesValues {
		for i, x := range lanes {
			lanes[i] = s.f.Prime.Integer(x)
		}
	}
	return s.absorb(state, lanes, given, first)
}

// absorbTaps takes in a block of taps.
func (s sponge) absorbTaps(block ir.Word, state poseidon2.State) poseidon2.State {
	b, first := s.f.B, block.Mul(ir.Const(s.nodeRate))
	lanes, given := make([]prime.Elem, s.nodeRate/s.team), make([]ir.Bool, s.nodeRate/s.team)
	for i := range lanes { // all the loads come first, so that they are in flight together
		t := ir.ParamAt(s.Taps[:], s.lane(first, i))
		source, at := t.Route.Low(routeBits), t.Start.Add(s.message.Mul(t.Route.Shr(routeBits)))
		loaded := ir.Let(b, make([]ir.Word, s.Field.Words))
		for n, buffer := range s.sources {
			b.If(source.Eq(ir.Const(n+1)), func() { loaded.Set(buffer.Load(at)) })
		}
		lanes[i], given[i] = loaded.Get(), source.NonZero()
	}
	for i, x := range lanes {
		switch {
		case s.takesValues:
			lanes[i] = ir.Select(s.Digests.IsZero(), s.f.Prime.Integer(x), x)
		case !s.isKeccak():
			lanes[i] = ir.When(b, s.Digests.NonZero(), x, func() prime.Elem { return s.f.Prime.FromInteger(x) })
		}
	}
	return s.absorb(state, lanes, given, first)
}

// absorb takes in the block that starts at lane first of a launch. Poseidon2 overwrites the lanes that are given, and Keccak adds to them.
func (s sponge) absorb(state poseidon2.State, lanes []prime.Elem, given []ir.Bool, first ir.Word) poseidon2.State {
	state = slices.Clone(state)
	if !s.isKeccak() {
		for i, x := range lanes {
			state[i] = ir.Select(given[i], x, state[i])
		}
		return state
	}
	words, end := ir.Words(state), s.End.Sub(first)
	for i, x := range lanes {
		lane := words[i*len(x):]
		for w, word := range ir.Select(given[i], x, ir.Zeros(x)) {
			lane[w] = lane[w].Xor(word)
		}
		lane[0] = lane[0].Xor(end.Eq(ir.Const(i)).Word())
	}
	words[keccak.RateWords-1] = words[keccak.RateWords-1].Xor(end.Lt(ir.Const(len(lanes))).Word().Shl(31))
	return s.state(words)
}

// digest returns the words of the first lanes, which under Poseidon2 are plain values.
func (s sponge) digest(state poseidon2.State) []ir.Word {
	lanes := slices.Clone(state[s.DigestLane()/s.team:][:hashes.DigestBytes/s.Field.Bytes()/s.team])
	if !s.takesValues && !s.isKeccak() {
		for i, x := range lanes {
			lanes[i] = s.f.Prime.Integer(x)
		}
	}
	return ir.Words(lanes)
}
