package ntt

import (
	"math/bits"
	"sync"
	"unique"

	"github.com/starkgpu/starkgpu/internal/ir"
)

// A transform of 2^L points turns the bits of the input's index i, from the top
// down, into the bits of the output's index k, from the bottom up. Slot a holds
// bit L-1-a of i before its step, and bit a of k after it. Zero padding leaves the
// first slots of i empty: they need no step, and the source is merely repeated over them.
//
// A position is an element's row in the destination, plus 2^L times its column in
// the tile. So slot a is bit a of a position, or bit L-1-a in reversed order.
// Every pass writes the positions that it read. Only the first reads the source,
// and if that is in the opposite layout, the pass flips it on the way.

// A shape is all that a plan depends on.
type shape struct {
	logN, padding            int // slots; the first padding of them are empty
	srcReversed, dstReversed bool
	transposed               transposition
	hasShift, hasRatio       bool
	scarce                   bool // there is too little work to fill the device many times
	shortRuns                bool // eight elements make 64 bytes, which is all that memory asks of a run
	// newPlan chooses the most bits of a tile, and the bits of the runs of memory that neighbouring threads touch.
	tileBits, runBits int
	// The butterflies have a root of order 16 of their own, which is this power of the
	// domain's. Taking the inputs of a step in that stride lets one kernel serve all roots.
	stride int
	// All that the field and the target matter for.
	twiddleWords, slotWords int
}

// A transposition says which side has each 256 rows transposed, as 16 by 16. That side is in reversed order,
// and is scratch between two transforms. The threads that hold its lowest digit in their registers then
// touch memory in runs, which spares each transform an exchange.
type transposition struct{ src, dst bool }

// A step is one digit: bits slots from slot on.
//
// Its twiddles depend on all earlier bits of k, which would make the last step's table as
// long as the column. But the factor for the bits below near can be applied as soon as
// those exist. The step that starts at near does so, within its own multiplication.
type step struct {
	slot, bits int
	near       int
	paysFor    *step
	twiddles   int // where they start in the table, or 0 if they are all 1
}

type plannedPass struct {
	tileBits  int
	itinerary unique.Handle[itinerary[uint32]]
}

type plan struct {
	shape
	id         uint64
	steps      []step
	passes     []plannedPass
	routes     [][4]uint32 // the start of the table
	ratioTable int
	entries    int // in the table
}

// maxPadding bounds the tables, which every empty slot doubles. Further padding is transformed as zeros.
const maxPadding = 8

// plans are some 50 KiB each, and the same for all devices.
var plans struct {
	sync.RWMutex
	of   map[shape]*plan
	made uint64
}

const maxPlans = 256

func planFor(s shape) *plan {
	plans.RLock()
	pl := plans.of[s]
	plans.RUnlock()
	if pl != nil {
		return pl
	}
	pl = newPlan(s)
	plans.Lock()
	defer plans.Unlock()
	if plans.of == nil || len(plans.of) >= maxPlans {
		plans.of = map[shape]*plan{}
	}
	plans.made++
	pl.id, plans.of[s] = plans.made, pl
	return pl
}

func newPlan(s shape) *plan {
	pl := &plan{shape: s}
	// The short digit comes first, where it has the fewest blocks.
	for slot := s.padding; slot < s.logN; {
		n := (s.logN-slot-1)%registerBits + 1
		pl.steps = append(pl.steps, step{slot: slot, bits: n})
		slot += n
	}
	pl.shareTwiddles()
	groups := pl.chooseTiles()
	pl.entries = len(groups) * (1 + maxPhases) * ir.MaxThreads
	reserve := func(blockBits int) int {
		pl.entries += twiddleEntries(s.twiddleWords, blockBits)
		return pl.entries - twiddleEntries(s.twiddleWords, blockBits)
	}
	for i := range pl.steps {
		if st := &pl.steps[i]; st.slot > 0 || s.hasShift || len(pl.steps) == 1 {
			st.twiddles = reserve(bits.OnesCount32(pl.block(st)))
		}
	}
	pl.ratioTable = reserve(0)
	for i, steps := range groups {
		pl.addPass(steps, i == len(groups)-1)
	}
	return pl
}

// chooseTiles sets the sizes of tiles and runs, and returns the steps of each pass.
func (pl *plan) chooseTiles() [][]step {
	passes := func(tileBits, runBits int) int {
		pl.tileBits, pl.runBits = tileBits, runBits
		return len(pl.group(3))
	}
	const fullRun = maxTileBits - 2*registerBits // leaves room for two steps
	switch usual := passes(maxTileBits, fullRun); {
	case pl.scarce && pl.logN > maxTileBits && passes(minTileBits, fullRun-1) <= usual: // more tiles, and no more passes
	case !pl.scarce && pl.shortRuns && passes(maxTileBits, fullRun-1) < usual:
	default:
		pl.tileBits, pl.runBits = maxTileBits, fullRun
	}
	// Passes of two steps balance arithmetic against memory, unless they take one pass more.
	even, full := pl.group(2), pl.group(3)
	if len(even) == len(full) {
		return even
	}
	return full
}

// shareTwiddles limits each step to the bits of k from the few steps before it.
// Three do up to 2^24 points, and make tables of 2^16 twiddles.
func (pl *plan) shareTwiddles() {
	reach := 3
	overreaches := func(i int) bool { return i >= reach && pl.steps[i].slot > reach*registerBits }
	for overreaches(len(pl.steps) - 1 - reach) { // a step that pays needs all the bits before it
		reach++
	}
	for i := range pl.steps {
		if overreaches(i) {
			st, payer := &pl.steps[i], &pl.steps[i-reach]
			st.near, payer.paysFor = payer.slot, st
		}
	}
}

// flips reports whether the first pass moves elements between tiles' positions.
func (s shape) flips() bool { return s.srcReversed == s.dstReversed }

// digit returns the digit of i that register j holds before a step.
func (s shape) digit(st step, j int) int { return j * s.stride % (1 << st.bits) }

// bit returns the bit of a position that a slot is.
func (s shape) bit(slot int) int {
	if s.dstReversed {
		return s.logN - 1 - slot
	}
	return slot
}

// slots returns the bits of a position that the slots from lo up to hi are.
func (s shape) slots(lo, hi int) (set uint32) {
	for slot := lo; slot < hi; slot++ {
		set |= 1 << s.bit(slot)
	}
	return set
}

// block returns the bits of a position that a step's twiddles depend on, apart from its own.
func (s shape) block(st *step) uint32 {
	set := s.slots(st.near, st.slot)
	if far := st.paysFor; far != nil {
		set |= s.slots(far.slot, far.slot+far.bits)
	}
	return set
}
