package ntt

import (
	"cmp"
	"math/bits"
	"slices"
	"unique"

	"github.com/starkgpu/starkgpu/kernels"
)

// This file groups a plan's steps into passes, and routes each pass's elements among its threads.

// A side says which bit of a row in one matrix each bit of a position is.
type side struct {
	shape
	flip        bool
	shift, rows int    // drop shift bits, and keep rows bits
	swapped     uint32 // these bits then change places with those a digit above
}

// between is the side of what one pass leaves for the next.
func (s shape) between() side { return side{shape: s, rows: s.logN} }

// sides returns those that the pass of these steps reads and writes.
func (s shape) sides(steps []step) (src, dst side) {
	src, dst = s.between(), s.between()
	if steps[0].slot == s.padding {
		src.flip, src.rows, src.swapped = s.flips(), s.logN-s.padding, (radix-1)*kernels.Flag(s.transposed.src)
		if s.srcReversed {
			src.shift = s.padding
		}
	}
	if last := steps[len(steps)-1]; last.slot+last.bits == s.logN {
		dst.swapped = (radix - 1) * kernels.Flag(s.transposed.dst)
	}
	return src, dst
}

// place returns row + column * 2^logN.
func (s side) place(position uint32) uint32 {
	row := position & (1<<s.logN - 1)
	col := position - row
	if s.flip {
		row = bits.Reverse32(row) >> (32 - s.logN)
	}
	row = row >> s.shift & (1<<s.rows - 1)
	differing := (row ^ row>>registerBits) & s.swapped
	return (row ^ differing*(radix+1)) + col
}

// split returns the row and the column.
func (s side) split(position uint32) (row, col uint32) {
	place := s.place(position)
	return place & (1<<s.logN - 1), place >> s.logN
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
func (s side) positions() uint32 { return 1<<max(s.logN, s.tileBits) - 1 }

// run returns the bits that neighbouring threads should differ in.
func (s side) run() uint32 { return setOf(s.ordered(s.positions())[:s.runBits]) }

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
func (s shape) needs(steps []step) uint32 {
	src, dst := s.sides(steps)
	set := src.run() | dst.run()
	if src.swapped != 0 && !src.flip && s.padding == 0 || dst.swapped != 0 {
		set |= radix*radix - 1 // so that a pass in place writes the rows that it read
	}
	for _, st := range steps {
		set |= setOf(s.active(st))
	}
	// A short digit fills its registers from the slots that follow it, or from the columns.
	return set | s.slots(steps[0].slot, min(steps[0].slot+registerBits, s.logN))
}

// group divides the steps among passes, each taking as many as fit its tile, up to most.
func (pl *plan) group(most int) (groups [][]step) {
	for rest := pl.steps; len(rest) > 0; {
		n := min(most, len(rest))
		for bits.OnesCount32(pl.needs(rest[:n])) > pl.tileBits {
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

func union(sets []uint32) (all uint32) {
	for _, set := range sets {
		all |= set
	}
	return all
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
func (pl *plan) stops(steps []step, tile uint32) []stop {
	src, dst := pl.sides(steps)
	var stops []stop
	for i := range steps {
		// A thread's registers must share their block, so they cannot differ in its bits.
		free := ^pl.block(&steps[i])
		by := dst
		if i == 0 {
			by = src
		}
		stops = append(stops, stop{newLayout(tile, by, pl.active(steps[i]), free), &steps[i]})
	}
	if setOf(stops[0].threads[:pl.runBits]) != src.run() {
		stops = slices.Insert(stops, 0, stop{layout: newLayout(tile, src, nil, tile)})
	}
	if setOf(stops[len(stops)-1].threads[:pl.runBits]) != dst.run() {
		stops = append(stops, stop{layout: newLayout(tile, dst, nil, tile)})
	}
	return stops
}

// tile returns the bits of a pass's tile: what it needs, and then the nearest in memory.
func (pl *plan) tile(steps []step) uint32 {
	tile, size := pl.needs(steps), pl.tileBits
	if bits.OnesCount32(tile) <= minTileBits && pl.logN > size {
		size = minTileBits // smaller workgroups wait less at barriers
	}
	for _, bit := range pl.between().ordered(pl.between().positions()) {
		if bits.OnesCount32(tile) < size {
			tile |= 1 << bit
		}
	}
	return tile
}

// A bitField is a run of a set's bits. Packed after the runs below it, it is mask, and has moved down by shift.
type bitField struct{ mask, shift uint32 }

func fieldsOf(set uint32) (fields []bitField) {
	for taken := 0; set != 0; {
		start := bits.TrailingZeros32(set)
		length := bits.TrailingZeros32(^(set >> start))
		fields = append(fields, bitField{(1<<length - 1) << taken, uint32(start - taken)})
		set &^= (1<<length - 1) << start
		taken += length
	}
	return fields
}

func (s shape) stepPhase(st *step) phaseParams[uint32] {
	kind := fullStep
	if st.bits < registerBits {
		kind = shortStep
	} else if st.twiddles == 0 {
		kind = bareStep
	}
	phase := phaseParams[uint32]{Step: uint32(kind), Twiddles: uint32(st.twiddles), Levels: uint32(st.bits)}
	for i, f := range fieldsOf(s.block(st)) {
		phase.Block[i].Mask, phase.Block[i].Shift = f.mask, f.shift
	}
	return phase
}

func (pl *plan) addPass(steps []step, last bool) {
	src, dst := pl.sides(steps)
	tile := pl.tile(steps)
	stops, tileBits := pl.stops(steps, tile), bits.OnesCount32(tile)
	p := itinerary[uint32]{
		Routes: uint32(len(pl.routes)), LogN: uint32(pl.logN), TileBits: uint32(max(pl.logN-tileBits, 0)),
		Flip: kernels.Flag(src.flip), SrcShift: uint32(src.shift), SrcMask: 1<<src.rows - 1,
		SrcSwapped: src.swapped, DstSwapped: dst.swapped,
		// Tiles that run together should be neighbours on the side that has the shorter runs.
		ReverseTiles: kernels.Flag(src.flip && !pl.dstReversed),
	}
	for i, f := range fieldsOf(dst.positions() &^ tile) {
		p.Fields[i].Mask, p.Fields[i].Shift = f.mask, f.shift
	}
	entry, exit := stops[0], stops[len(stops)-1]
	for j := range radix {
		p.Src.Down[j], p.Src.Across[j] = src.split(spread(pl.origin(entry, j), mapped(entry.registers, positionOf)))
		p.Dst.Down[j], p.Dst.Across[j] = dst.split(spread(j, mapped(exit.registers, positionOf)))
	}

	addPhase := func(phase phaseParams[uint32]) {
		p.Phases[p.PhaseCount] = phase
		p.PhaseCount++
	}
	pl.addRoutes(nil, nil, entry)
	for i, at := range stops {
		phase := phaseParams[uint32]{}
		if st := at.step; st != nil {
			phase = pl.stepPhase(st)
			if last && pl.hasRatio && st == &steps[len(steps)-1] {
				addPhase(phase)
				pl.addRoutes(nil, nil, at)
				phase = phaseParams[uint32]{Step: uint32(shortStep), Twiddles: uint32(pl.ratioTable)}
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
	pl.passes = append(pl.passes, plannedPass{tileBits, unique.Make(p)})
}

// addExchange gives each bit of the tile a bit of the slot number, threads first.
// The threads that read together must hit distinct banks, so each of their bits
// that is not yet a bit of the bank also flips one that none of them is.
func (pl *plan) addExchange(phase *phaseParams[uint32], from, to stop) {
	bankBits := 6 - pl.slotWords // 32 banks of a word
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
	write, read := mapped(from.threads, slotOf), mapped(to.threads, slotOf)
	phase.WriteBits, phase.ReadBits = union(write), union(read)
	pl.addRoutes(write, read, to)
}

func (pl *plan) addRoutes(write, read []uint32, to stop) {
	position := mapped(to.threads, positionOf)
	for t := range 1 << len(to.threads) {
		pl.routes = append(pl.routes, [4]uint32{routeWrite: spread(t, write), routeRead: spread(t, read), routePosition: spread(t, position)})
	}
}
