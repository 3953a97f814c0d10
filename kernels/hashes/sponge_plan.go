package hashes

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels/goldilocks"
)

const (
	// launchLanes bounds the time of a launch, as the lanes of all the states that it permutes.
	launchLanes = 12 << 23
	// narrowShare divides the work of a Poseidon2 launch where multiplication is narrow.
	narrowShare = 4
	// suspendedBytes bounds the states that wait between two launches.
	suspendedBytes = 128 << 20
)

// Leaves sets dst[i] to the hash of leaf first + i: of each matrix in turn, that
// leaf's leafRows adjacent rows. Every matrix has columns.
func Leaves(j *engine.Job, h spec.Hash, dst engine.View, first, leafRows int, matrices []engine.View) {
	hashMessages(j, messages{h, h.Rate(), true, leafRows}, dst, first, matrices)
}

// Nodes sets dst[i] to the hash of children[2i] and children[2i+1].
func Nodes(j *engine.Job, h spec.Hash, dst, children engine.View) {
	hashMessages(j, messages{h, h.NodeRate(), false, 2}, dst, 0, []engine.View{children})
}

// messages says how to hash groups of adjacent rows.
type messages struct {
	hash       spec.Hash
	rate       int
	montgomery bool
	rows       int
}

func hashMessages(j *engine.Job, m messages, dst engine.View, first int, matrices []engine.View) {
	lanes, allocations := 0, 0
	for _, v := range matrices {
		lanes += m.rows * v.Cols() * goldilocks.Degree(v)
		for col := 0; col < v.Cols(); col += v.Run(col) {
			allocations++
		}
	}
	if !m.hash.Poseidon2() {
		lanes++ // the padding
	}
	blocks, stateBytes := engine.Groups(lanes, m.rate), 8*m.hash.Width()
	maxBlocks, maxPermutations := launchLimits(m.hash, j.Target())
	slab, suspended := maxPermutations/min(blocks, maxBlocks), dst
	if blocks > maxBlocks || allocations > spongeSources {
		slab = min(slab, dst.Rows(), int(min(suspendedBytes, j.MaxColumnBytes()))/stateBytes)
		slab = max(slab, 1)
		suspended = j.Scratch(slab, 1, stateBytes)
	}
	for lo := 0; lo < dst.Rows(); lo += slab {
		hi := min(lo+slab, dst.Rows())
		a := absorber{messages: m, maxBlocks: maxBlocks, dst: dst.Slice(lo, hi), suspended: suspended}
		for _, v := range matrices {
			a.matrix(j, v.Slice((first+lo)*m.rows, (first+hi)*m.rows))
		}
		a.finish(j)
	}
}

// launchLimits returns the most blocks of a message, and the most permutations in all, that a
// launch takes. They shrink together, so that a launch keeps enough messages to fill the device.
func launchLimits(h spec.Hash, target ir.Target) (blocks, permutations int) {
	blocks, permutations = spongeTaps/h.NodeRate(), launchLanes/h.Width()
	if h.Poseidon2() && !target.WideMultiply {
		return blocks / narrowShare, permutations / narrowShare
	}
	return blocks, permutations
}

// An absorber lists the taps of the messages for dst, and launches the kernel whenever the list is full.
type absorber struct {
	messages
	maxBlocks      int // in a launch
	dst, suspended engine.View

	params      spongeParams[uint32]
	sources     [spongeSources]engine.View
	bound       int // how many of those there are
	block, lane int // of the next tap
}

func (a *absorber) matrix(j *engine.Job, v engine.View) {
	degree := goldilocks.Degree(v)
	for row := range a.rows {
		for lo, hi := range engine.Pieces(v.Cols(), v.Cols(), v) {
			piece := v.Columns(lo, hi)
			layout := piece.Layout()
			for col := range hi - lo {
				start := (int(layout.Offset) + col*int(layout.Stride) + row) * degree
				for term := range degree {
					a.tap(j, piece, start+term, a.rows*degree)
				}
			}
		}
	}
}

func (a *absorber) tap(j *engine.Job, source engine.View, start, step int) {
	a.makeRoom(j)
	slot := 0
	for slot < a.bound && !a.sources[slot].SameAllocation(source) {
		slot++
	}
	if slot == spongeSources {
		a.suspend(j)
		slot = 0
	}
	a.sources[slot], a.bound = source, max(a.bound, slot+1)
	a.params.Taps[a.position()] = tap[uint32]{uint32(start), uint32(step<<routeBits | (slot + 1))}
	if a.lane++; a.lane == a.rate {
		a.block, a.lane = a.block+1, 0
	}
}

func (a *absorber) position() int { return a.block*a.hash.NodeRate() + a.lane }

func (a *absorber) makeRoom(j *engine.Job) {
	if a.block == a.maxBlocks {
		a.suspend(j)
	}
}

// suspend launches the taps so far. A block that is begun is taken up again at the same lane.
func (a *absorber) suspend(j *engine.Job) {
	a.params.Suspend, a.params.End = 1, ^uint32(0)
	a.launch(j, a.block+min(a.lane, 1), a.block)
	a.params, a.bound, a.block = spongeParams[uint32]{Resume: 1}, 0, 0
}

func (a *absorber) finish(j *engine.Job) {
	if !a.hash.Poseidon2() { // the padding takes a lane
		a.makeRoom(j)
		a.params.End = uint32(a.position())
		a.lane++
	}
	blocks := a.block + min(a.lane, 1)
	a.launch(j, blocks, blocks)
}

func (a *absorber) launch(j *engine.Job, blocks, permutations int) {
	p := &a.params
	p.Messages, p.Dst, p.Blocks, p.Permutations = uint32(a.dst.Rows()), a.dst.Layout().Offset, uint32(blocks), uint32(permutations)
	if a.montgomery {
		p.Montgomery = 1
	}
	var room [spongeSources + 3]engine.View
	buffers := append(room[:0], a.dst, a.suspended)
	for slot := range spongeSources {
		buffers = append(buffers, a.sources[min(slot, max(a.bound-1, 0))])
	}
	if a.hash.Poseidon2() {
		buffers = append(buffers, roundConstants(j, a.hash))
	}
	engine.Launch(j, spongeKernel{a.hash}, engine.Groups(a.dst.Rows(), ir.MaxThreads), p, buffers...)
}
