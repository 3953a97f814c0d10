package goldilocks

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"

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
	hasRatio                 bool
	// The domain's root of order 16 is a power of 2^12, and 2^12 is this power of
	// it. Taking the inputs of a step in that stride lets one kernel serve all roots.
	stride int
	target ir.Target
}

// A step is one digit: bits slots from slot on.
type step struct {
	slot, bits   int
	coarse, fine int // where its twiddles start in the table
	fineBits     int
}

type plan struct {
	shape
	id         uint64
	steps      []step
	passes     []passParams[uint32] // all but what depends on the matrices
	routes     [][4]uint32          // the start of the table
	ratioTable int
	entries    int // in the table
}

const (
	// runBits makes neighbouring threads touch runs of 128 bytes.
	runBits = 4
	// A step of more than 2^directBits blocks pays a second multiplication, to keep its tables small.
	fineBits = 8
)

// plans are some 50 KiB each, and the same for all devices of a target.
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
	// Passes of two steps balance arithmetic against memory, unless they take one pass more.
	groups := pl.group(3)
	if even := pl.group(2); len(even) == len(groups) {
		groups = even
	}
	pl.entries = len(groups) * (1 + maxPhases) * ir.MaxThreads
	reserve := func(blockBits int) int {
		pl.entries += twiddleEntries(s.target, blockBits)
		return pl.entries - twiddleEntries(s.target, blockBits)
	}
	for i := range pl.steps {
		st := &pl.steps[i]
		if st.slot > tuneDirect {
			st.fineBits, st.fine = fineBits, reserve(fineBits)
		}
		st.coarse = reserve(st.slot - st.fineBits)
	}
	pl.ratioTable = reserve(0)
	for i, steps := range groups {
		pl.addPass(steps, i == 0, i == len(groups)-1)
	}
	return pl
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

// A side says which bit of a row in one matrix each bit of a position is.
type side struct {
	logN        int
	flip        bool
	shift, rows int // drop shift bits, and keep rows bits
}

func (s shape) destination() side { return side{logN: s.logN, rows: s.logN} }

func (s shape) source() side {
	src := side{logN: s.logN, flip: s.flips(), rows: s.logN - s.padding}
	if s.srcReversed {
		src.shift = s.padding
	}
	return src
}

// place returns row + column * 2^logN.
func (s side) place(position uint32) uint32 {
	row := position & (1<<s.logN - 1)
	col := position - row
	if s.flip {
		row = bits.Reverse32(row) >> (32 - s.logN)
	}
	return row>>s.shift&(1<<s.rows-1) + col
}

// ordered returns the bits of set, from the one that moves least far in memory
// to the one that moves furthest. Those that do not move at all come last.
func (s side) ordered(set uint32) []int {
	var list []int
	for ; set != 0; set &= set - 1 {
		list = append(list, bits.TrailingZeros32(set))
	}
	slices.SortStableFunc(list, func(a, b int) int { return cmp.Compare(s.place(1<<a)-1, s.place(1<<b)-1) })
	return list
}

// positions is the set of all bits: those of a row, and of a column if a tile holds several.
func (s side) positions() uint32 { return 1<<max(s.logN, tileBits) - 1 }

// run returns the bits that neighbouring threads should differ in.
func (s side) run() uint32 { return setOf(s.ordered(s.positions())[:runBits]) }

func setOf(list []int) (set uint32) {
	for _, bit := range list {
		set |= 1 << bit
	}
	return set
}

// active returns the bits of a step, in the order of the register number's.
func (s shape) active(st step) (list []int) {
	for slot := st.slot + st.bits - 1; slot >= st.slot; slot-- {
		list = append(list, s.bit(slot))
	}
	return list
}

// needs returns the bits that a tile must have, for these steps and for runs on both sides.
func (s shape) needs(steps []step, first bool) uint32 {
	set := s.destination().run()
	if first {
		set |= s.source().run()
	}
	for _, st := range steps {
		set |= setOf(s.active(st))
	}
	// A short digit fills its registers from the slots that follow it, or from the columns.
	for slot := steps[0].slot; slot < min(steps[0].slot+registerBits, s.logN); slot++ {
		set |= 1 << s.bit(slot)
	}
	return set
}

// group divides the steps among passes, each taking as many as fit its tile, up to most.
func (pl *plan) group(most int) (groups [][]step) {
	for rest := pl.steps; len(rest) > 0; {
		n := min(most, len(rest))
		for bits.OnesCount32(pl.needs(rest[:n], len(groups) == 0)) > tileBits {
			n--
		}
		groups, rest = append(groups, rest[:n]), rest[n:]
	}
	return groups
}

// A layout says which bit of a position each bit of a register's and of a thread's number is.
type layout struct{ registers, threads []int }

// newLayout gives the registers the bits in active, and then those that move
// furthest, among the ones in free. Threads get the rest of the tile, in order.
func newLayout(tile uint32, by side, active []int, free uint32) layout {
	spare := by.ordered(tile & free &^ setOf(active))
	registers := append(slices.Clone(active), spare[len(spare)-(registerBits-len(active)):]...)
	return layout{registers, by.ordered(tile &^ setOf(registers))}
}

// spread is the linear map that takes bit i of n to images[i].
func spread(n int, images []uint32) (sum uint32) {
	for i, image := range images {
		sum ^= uint32(n>>i&1) * image
	}
	return sum
}

func mapped(list []int, f func(bit int) uint32) []uint32 {
	images := make([]uint32, len(list))
	for i, bit := range list {
		images[i] = f(bit)
	}
	return images
}

func positionOf(bit int) uint32 { return 1 << bit }

// A stop is a layout that a pass goes through, and the step that it makes there, if any.
type stop struct {
	layout
	step *step
}

// origin returns the register that holds, by the layout, what register j should start with.
func (s shape) origin(at stop, j int) int {
	if at.step == nil {
		return j
	}
	return j>>at.step.bits<<at.step.bits + s.digit(*at.step, j)
}

// stops lists a layout for each step, and one before or after if those would not touch memory in runs.
func (pl *plan) stops(steps []step, tile uint32, src side) []stop {
	dst := pl.destination()
	var stops []stop
	for i := range steps {
		// A thread's registers must share their block, so they cannot differ in an earlier slot.
		free := ^uint32(0)
		for slot := range steps[i].slot {
			free &^= 1 << pl.bit(slot)
		}
		by := dst
		if i == 0 {
			by = src
		}
		stops = append(stops, stop{newLayout(tile, by, pl.active(steps[i]), free), &steps[i]})
	}
	if setOf(stops[0].threads[:runBits]) != src.run() {
		stops = slices.Insert(stops, 0, stop{layout: newLayout(tile, src, nil, tile)})
	}
	if setOf(stops[len(stops)-1].threads[:runBits]) != dst.run() {
		stops = append(stops, stop{layout: newLayout(tile, dst, nil, tile)})
	}
	return stops
}

// tile returns the bits of a pass's tile: what it needs, and then the nearest in memory.
func (pl *plan) tile(steps []step, first bool) uint32 {
	tile := pl.needs(steps, first)
	for _, bit := range pl.destination().ordered(pl.destination().positions()) {
		if bits.OnesCount32(tile) < tileBits {
			tile |= 1 << bit
		}
	}
	return tile
}

func (pl *plan) addPass(steps []step, first, last bool) {
	src, dst := pl.destination(), pl.destination()
	if first {
		src = pl.source()
	}
	tile := pl.tile(steps, first)
	stops := pl.stops(steps, tile, src)
	p := passParams[uint32]{
		Routes: uint32(len(pl.routes)), LogN: uint32(pl.logN), TileBits: uint32(max(pl.logN-tileBits, 0)),
		Flip: Flag(src.flip), SrcShift: uint32(src.shift), SrcMask: 1<<src.rows - 1,
		// Tiles that run together should be neighbours on the side that has the shorter runs.
		ReverseTiles: Flag(src.flip && !pl.dstReversed),
	}
	taken := 0
	for rest, field := dst.positions()&^tile, 0; rest != 0; field++ {
		start := bits.TrailingZeros32(rest)
		length := bits.TrailingZeros32(^(rest >> start))
		p.Fields[field].Mask, p.Fields[field].Shift = (1<<length-1)<<taken, uint32(start-taken)
		rest &^= (1<<length - 1) << start
		taken += length
	}
	entry, exit := stops[0], stops[len(stops)-1]
	for j := range radix {
		p.Src.Places[j] = src.place(spread(pl.origin(entry, j), mapped(entry.registers, positionOf)))
		p.Dst.Places[j] = spread(j, mapped(exit.registers, positionOf))
	}

	addPhase := func(phase phaseParams[uint32]) {
		p.Phases[p.PhaseCount] = phase
		p.PhaseCount++
	}
	pl.addRoutes(nil, nil, entry)
	for i, at := range stops {
		phase := phaseParams[uint32]{}
		if st := at.step; st != nil {
			phase = phaseParams[uint32]{
				BlockMask: 1<<st.slot - 1, Fine: uint32(st.fine), FineBits: uint32(st.fineBits),
				Coarse: uint32(st.coarse), Levels: uint32(st.bits),
			}
			if pl.dstReversed {
				phase.BlockShift = uint32(pl.logN - st.slot)
			}
			if last && pl.hasRatio && st == &steps[len(steps)-1] {
				addPhase(phase)
				pl.addRoutes(nil, nil, at)
				phase = phaseParams[uint32]{Fine: uint32(pl.ratioTable)}
			}
		}
		switch {
		case i < len(stops)-1:
			pl.addExchange(&phase, at, stops[i+1])
		case at.step != nil:
			pl.addRoutes(nil, nil, at)
		default:
			continue // the last exchange has brought the elements here
		}
		addPhase(phase)
	}
	pl.passes = append(pl.passes, p)
}

// addExchange gives each bit of the tile a bit of the slot number, threads first.
// The threads that read together must hit distinct banks, so each of their bits
// that is not yet a bit of the bank also flips one that none of them is.
func (pl *plan) addExchange(phase *phaseParams[uint32], from, to stop) {
	bankBits := 6 - slotWords(pl.target) // 32 banks of a word
	slots := map[int]uint32{}
	for i, bit := range slices.Concat(from.threads, from.registers) {
		slots[bit] = 1 << i
	}
	together, unused := to.threads[:bankBits], uint32(1)<<bankBits-1
	for _, bit := range together {
		unused &^= slots[bit]
	}
	for _, bit := range together {
		if slots[bit]>>bankBits != 0 {
			slots[bit] |= unused & -unused
			unused &= unused - 1
		}
	}
	slotOf := func(bit int) uint32 { return slots[bit] }

	phase.Exchange = 1
	copy(phase.Write[:], mapped(from.registers, slotOf))
	for j := range radix {
		phase.Read[j] = spread(pl.origin(to, j), mapped(to.registers, slotOf))
	}
	pl.addRoutes(mapped(from.threads, slotOf), mapped(to.threads, slotOf), to)
}

func (pl *plan) addRoutes(write, read []uint32, to stop) {
	position := mapped(to.threads, positionOf)
	for t := range ir.MaxThreads {
		pl.routes = append(pl.routes, [4]uint32{routeWrite: spread(t, write), routeRead: spread(t, read), routePosition: spread(t, position)})
	}
}
