package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// lookBackKernel is the scan in one pass. Each workgroup posts its tile's total
// as soon as it has it, and later the result through its tile. With n threads, it
// joins the totals of the n - 1 tiles before its own and the result through the
// one before those, a thread waiting for each. So only one tile in n is on the
// chain of waits.
//
// Tiles go to workgroups in the order in which those start, so all that is
// waited for is already running.
type lookBackKernel variant

type lookBackParams[W ir.Param] struct {
	Scan       scanParams[W]
	TilePowers [threadBits]scalar[W]  // z to the length of 2^k tiles
	LanePowers [ir.WarpSize]scalar[W] // and of k runs
}

var warpBits = ir.Const(spec.Log(ir.WarpSize))

func (k lookBackKernel) Build(b *ir.Builder) {
	p := ir.Params[lookBackParams[ir.Word]](b)
	s, one := newScanTile(b, variant(k), &p.Scan), ir.Const(1)
	b.SetResident(8) // as many as their tiles allow
	board := noticeBoard{s.Field, b.Atomics("notices")}
	ticket := board.ticket()
	s.col, s.order = ticket.DivMod(p.Scan.Tiles)
	s.load()
	warp, lane := b.Thread().DivMod(ir.Const(ir.WarpSize))
	warps := ir.Const(scanThreads / ir.WarpSize)

	inWarp := s.throughLanes(s.total(), p.Scan.RunPowers[:])
	throughWarps := s.acrossWarps(inWarp, p.Scan.RunPowers[:])
	total := s.when(b.Thread().IsZero(), s.empty(), func() Value {
		total := throughWarps(warps, s.empty())
		board.post(ticket, tileTotal, total)
		return total
	})

	// The tiles before this one are joined as the runs were, the earliest in thread 0.
	back := ir.Const(scanThreads).Sub(b.Thread())
	earlier := s.when(back.Le(s.order), s.empty(), func() Value {
		return board.await(ticket.Sub(back), b.Thread().IsZero().Select(throughTile, tileTotal))
	})
	carry := s.acrossWarps(s.throughLanes(earlier, p.TilePowers[:]), p.TilePowers[:])(warps, s.empty())
	b.If(b.Thread().IsZero(), func() { board.post(ticket, throughTile, s.join(total, carry, s.param(p.TilePowers[0]))) })

	s.finish(s.join(s.behindInWarp(inWarp, one), throughWarps(warp, carry), s.param(ir.ParamAt(p.LanePowers[:], lane))))
}

// throughLanes returns the result for the x of a warp's lanes up to the thread's
// own. After step k, that is for the last 2^(k+1) of them.
func (s *scanTile) throughLanes(x Value, powers []scalar[ir.Word]) Value {
	return s.iterate(ir.Const(0), warpBits, x, func(k ir.Word, x Value) Value {
		return s.join(x, s.behindInWarp(x, ir.Const(1).ShlBy(k)), s.param(ir.ParamAt(powers, k)))
	})
}

// acrossWarps shares the results of throughLanes, and returns the function that takes a carry through the first n warps.
func (s *scanTile) acrossWarps(x Value, powers []scalar[ir.Word]) func(n ir.Word, carry Value) Value {
	totals := s.shared("totals", scanThreads/ir.WarpSize)
	warp, lane := s.b.Thread().DivMod(ir.Const(ir.WarpSize))
	s.b.If(lane.Eq(ir.Const(ir.WarpSize-1)), func() { Store(totals, warp, x) })
	s.b.Barrier()
	return func(n ir.Word, carry Value) Value {
		return s.iterate(ir.Const(0), n, carry, func(w ir.Word, before Value) Value {
			return s.join(Load(totals, w, s.Degree), before, s.param(ir.ParamAt(powers, warpBits)))
		})
	}
}

// behindInWarp returns the x of the lane at a distance before the thread's own, or the empty result if there is none.
func (s *scanTile) behindInWarp(x Value, distance ir.Word) Value {
	_, lane := s.b.Thread().DivMod(ir.Const(ir.WarpSize))
	words := s.Words(x)
	for i, w := range words {
		words[i] = s.b.Shuffle(w, lane.Sub(distance))
	}
	return s.Select(distance.Le(lane), s.FromWords(words), s.empty())
}

func scanLookingBack[K arith.Value](j *engine.Job, v variant, dst, src engine.View, tile *scanParams[uint32], perRun K) {
	p, groups := lookBackParams[uint32]{Scan: *tile}, int(tile.Tiles)*dst.Cols()
	squaresOf(p.TilePowers[:], arith.Pow(perRun, scanThreads))
	for k, power := 0, arith.One[K](); k < len(p.LanePowers); k++ {
		p.LanePowers[k], power = scalarOf(power), arith.Mul(power, perRun)
	}
	engine.Launch(j, lookBackKernel(v), groups, &p, dst, src, newNoticeBoard(j, groups))
}
