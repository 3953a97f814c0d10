package merkle

import (
	"math"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/hashes"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/ops"
	"github.com/starkgpu/starkgpu/internal/ops/hashing"
	"github.com/starkgpu/starkgpu/kernels"
	"github.com/starkgpu/starkgpu/kernels/hash/poseidon2"
)

// suspendedBytes bounds the states that wait between two launches.
const suspendedBytes = 128 << 20

// Leaves implements [hashing.Backend].
func (g Backend) Leaves(h *hashes.Hash, dst engine.View, leafRows int, matrices []ops.Matrix, states hashing.States) {
	a := g.newAbsorber(h, h.Rate)
	pieces, plain := 0, leafRows == 1
	for _, m := range matrices {
		a.lanes += leafRows * m.Cols() * m.Field.Degree
		for col := 0; col < m.Cols(); col += m.Run(col) {
			pieces, plain = pieces+1, plain && m.Field.Degree == 1
		}
	}
	// A message takes one launch as one run, or as a list of taps. Otherwise its long runs have launches of their own.
	blocks, slab := a.blocksOf(a.lanes), dst.Rows()
	switch a.suspended = dst; {
	case states.Absorbed > 0 || states.Continue:
		a.suspended, a.lane, a.params.Resume = states.View, states.Absorbed%a.rate, kernels.Flag(states.Absorbed > 0)
		a.sources[0] = states.View // in case there is no other to bind
		if states.Continue {
			a.lanes = math.MaxInt
		}
	case pieces == 1 && plain && blocks <= a.maxBlocks:
	case pieces <= spongeSources && blocks <= a.maxTapBlocks():
		a.tapsOnly = true
	default:
		_, permutations := a.permutation.limits(g.Job.Target())
		stateBytes := h.Width * h.Field.Bytes()
		slab = max(1, min(slab, 4*permutations/min(blocks, a.maxBlocks), int(min(suspendedBytes, g.Job.MaxColumnBytes()))/stateBytes))
		a.suspended = g.Job.Scratch(slab, 1, stateBytes)
	}
	for lo := 0; lo < dst.Rows(); lo += slab {
		part, hi := a, min(lo+slab, dst.Rows())
		part.dst = dst.Slice(lo, hi)
		for _, m := range matrices {
			part.matrix(m.Slice(lo*leafRows, hi*leafRows), leafRows)
		}
		if !states.Continue {
			part.finish()
		} else if part.bound > 0 {
			part.suspend()
		}
	}
}

// Nodes implements [hashing.Backend].
func (g Backend) Nodes(h *hashes.Hash, dst engine.View, children ...engine.View) {
	a, lanes, each := g.newAbsorber(h, h.NodeRate()), h.DigestLanes(), 2/len(children)
	a.dst, a.suspended, a.params.Digests = dst, dst, 1
	for _, v := range children {
		for lane := range each * lanes {
			a.tap(v, int(v.Layout().Offset)*lanes+lane, each*lanes)
		}
	}
	a.finish()
}

// An absorber goes through the messages for dst lane by lane, and launches the kernel whenever it has all that one can take.
type absorber struct {
	job            *engine.Job
	hash           *hashes.Hash
	permutation    permutation
	rate           int
	maxBlocks      int // in a launch
	tapsOnly       bool
	dst, suspended engine.View

	lanes       int // of a leaf, that are still to come
	params      spongeParams[uint32]
	sources     [spongeSources]engine.View
	bound       int // how many of those there are
	block, lane int // of the next tap
	finished    bool
}

func (g Backend) newAbsorber(h *hashes.Hash, rate int) absorber {
	a := absorber{job: g.Job, hash: h, permutation: permutationOf(h), rate: rate}
	a.maxBlocks, _ = a.permutation.limits(g.Job.Target())
	return a
}

func (a *absorber) maxTapBlocks() int { return min(a.maxBlocks, spongeTaps/a.permutation.nodeRate) }

// blocksOf returns those of a message's last lanes. Keccak's padding takes a lane.
func (a *absorber) blocksOf(lanes int) int {
	return engine.Groups(lanes+int(kernels.Flag(a.permutation.isKeccak())), a.rate)
}

func (a *absorber) matrix(m ops.Matrix, leafRows int) {
	degree := m.Field.Degree
	for row := range leafRows {
		for lo, hi := range engine.Pieces(m.Cols(), m.Cols(), m.View) {
			piece := m.View.Columns(lo, hi)
			layout := piece.Layout()
			for col := 0; col < hi-lo; {
				if degree == 1 && leafRows == 1 && !a.tapsOnly && a.lane == 0 {
					if taken := a.run(piece.Columns(col, hi-lo)); taken > 0 {
						col += taken
						continue
					}
				}
				for _, k := range m.Field.Order {
					a.tap(piece, (int(layout.Offset)+col*int(layout.Stride)+row)*degree+k, leafRows*degree)
				}
				col++
			}
		}
	}
}

// run launches the first columns as a run, and returns how many: all, if they end the
// message, or else whole blocks, unless those are too few to pay for a launch.
func (a *absorber) run(columns engine.View) (taken int) {
	const fewestBlocks = 4
	taken, blocks := columns.Cols(), a.blocksOf(columns.Cols())
	if a.finished = taken == a.lanes && blocks <= a.maxBlocks; !a.finished {
		if blocks = min(taken/a.rate, a.maxBlocks); blocks*a.rate == a.lanes {
			blocks-- // the last launch has lanes
		}
		if taken = blocks * a.rate; blocks < min(fewestBlocks, a.maxBlocks) {
			return 0
		}
	}
	if a.block > 0 {
		a.suspend()
	}
	layout := columns.Layout()
	a.params.Run, a.sources[0], a.bound = run[uint32]{layout.Offset, layout.Stride, uint32(taken)}, columns, 1
	if a.lanes, a.block = a.lanes-taken, blocks; a.finished {
		a.params.End = uint32(taken)
		a.launch(blocks, blocks)
	} else {
		a.suspend()
	}
	return taken
}

func (a *absorber) tap(source engine.View, start, step int) {
	a.makeRoom()
	slot := 0
	for slot < a.bound && !a.sources[slot].SameAllocation(source) {
		slot++
	}
	if slot == spongeSources {
		a.suspend()
		slot = 0
	}
	a.sources[slot], a.bound = source, max(a.bound, slot+1)
	a.params.Taps[a.position()] = tap[uint32]{uint32(start), uint32(step<<routeBits | (slot + 1))}
	if a.lanes, a.lane = a.lanes-1, a.lane+1; a.lane == a.rate {
		a.block, a.lane = a.block+1, 0
	}
}

func (a *absorber) position() int { return a.block*a.permutation.nodeRate + a.lane }

func (a *absorber) makeRoom() {
	if a.block == a.maxTapBlocks() {
		a.suspend()
	}
}

// suspend launches the lanes so far. A block that is begun is taken up again at the same lane.
func (a *absorber) suspend() {
	a.params.Suspend, a.params.End = 1, ^uint32(0)
	a.launch(a.block+min(a.lane, 1), a.block)
	a.params, a.bound, a.block = spongeParams[uint32]{Resume: 1}, 0, 0
}

func (a *absorber) finish() {
	if a.finished {
		return
	}
	if a.permutation.isKeccak() { // the padding takes a lane
		a.makeRoom()
		a.params.End = uint32(a.position())
		a.lane++
	}
	blocks := a.block + min(a.lane, 1)
	a.launch(blocks, blocks)
}

func (a *absorber) launch(blocks, permutations int) {
	p := &a.params
	p.Messages, p.Dst, p.Blocks, p.Permutations = uint32(a.dst.Rows()), a.dst.Layout().Offset, uint32(blocks), uint32(permutations)
	var room [spongeSources + 3]engine.View
	buffers := append(room[:0], a.dst, a.suspended)
	for slot := range spongeSources {
		buffers = append(buffers, a.sources[min(slot, max(a.bound-1, 0))])
	}
	kernel := spongeKernel{a.permutation, 1}
	switch {
	case a.permutation.isKeccak():
	case fitsTeams(a.job.Target(), a.dst.Rows()):
		kernel.team, buffers = poseidon2.TeamSize, append(buffers, poseidon2.TeamConstants(a.job, a.hash.Poseidon2()))
	default:
		buffers = append(buffers, poseidon2.Constants(a.job, a.hash.Poseidon2()))
	}
	engine.Launch(a.job, kernel, engine.Groups(a.dst.Rows()*kernel.team, kernel.threads()), p, buffers...)
}

// fitsTeams reports whether the device has a scheduler for each warp, with a team for each message.
// The time is then one warp's, however many run, and a team's warp has fewer instructions.
func fitsTeams(target ir.Target, messages int) bool {
	return target.Shuffle && messages <= target.Multiprocessors*spongeThreads/poseidon2.TeamSize
}
