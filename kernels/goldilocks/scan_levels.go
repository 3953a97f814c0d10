package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels"
)

// scanInLevels is the scan for targets where no workgroup may wait for another.
// One launch totals the runs, a scan of those totals gives the carries, and a last
// launch walks the runs from there. So a row costs two joins, and little else.
func scanInLevels[K arith.Value](j *engine.Job, v variant, dst, src engine.View, tile *scanParams[uint32], perRun K) {
	// A single tile has no use for carries, so a row of dst stands in.
	p, carries := levelParams[uint32]{Scan: *tile, Runs: kernels.Grid[uint32]{Rows: 1}}, dst
	if tile.Tiles > 1 {
		carries = j.Scratch(engine.Groups(dst.Rows(), runLength(j.Target(), v.degree())), dst.Cols(), dst.ElementBytes())
		grid, groups := kernels.NewGrid(carries.Rows(), carries.Cols(), scanThreads)
		p.Runs, p.Carries = grid, carries.Layout()
		engine.Launch(j, totalsKernel(v), groups, &p, carries, src)
		scan(j, v.operation(), carries, carries, perRun, true)
	}
	engine.Launch(j, carriedKernel(v), int(tile.Tiles)*dst.Cols(), &p, dst, src, carries)
}

type levelParams[W ir.Param] struct {
	Scan    scanParams[W]
	Runs    kernels.Grid[W]
	Carries engine.Layout[W] // a row for each run
}

// totalsKernel gives each thread a run to total. It leaves it to the cache to
// make whole accesses of the loads, so that no workgroup memory limits its threads.
type totalsKernel variant

func (k totalsKernel) Build(b *ir.Builder) {
	b.SetThreads(scanThreads)
	p := ir.Params[levelParams[ir.Word]](b)
	totals, src := b.Data("totals", 2), b.Data("src", 2)
	f, run := newRuns(b, variant(k)), runLength(b.Target, variant(k).degree())
	kernels.EachCell(b, p.Runs, 1, func(c kernels.Cell) Value {
		xs := make([]Value, run)
		for i := range xs {
			xs[i] = f.loadRow(src, &p.Scan, c.Row.Mul(ir.Const(run)).Add(ir.Const(i)), c.Col)
		}
		return f.joinAll(xs[:run-1], xs[run-1], f.param(p.Scan.Z))
	}, func(c kernels.Cell, total Value) { Store(totals, c.In(p.Carries), total) })
}

// carriedKernel reads the carries of its runs, or finds them if its tile is the only one.
type carriedKernel variant

func (k carriedKernel) Build(b *ir.Builder) {
	p := ir.Params[levelParams[ir.Word]](b)
	s, carries, one := newScanTile(b, variant(k), &p.Scan), b.Data("carries", 2), ir.Const(1)
	// The last rows go first, since totalsKernel has left them in the cache.
	if s.col, s.order = b.Group().DivMod(p.Scan.Tiles); s.op != evaluating {
		s.order = p.Scan.Tiles.Sub(one).Sub(s.order)
	}
	run := s.inColumn(scanThreads, 0)
	given := Load(carries, engine.Index(p.Carries, run.Min(p.Runs.Rows.Sub(one)), s.col), s.Degree)
	s.load()
	carry := b.Vars(s.Words(s.Select(run.Lt(p.Runs.Rows), given, s.empty())))
	b.If(p.Scan.Tiles.Eq(one), func() { carry.Set(s.Words(s.carryWithinTile())) })
	s.finish(s.FromWords(carry.Get()))
}

// carryWithinTile returns the result for the runs of the earlier threads. The
// tile may fill workgroup memory, so threads borrow the first slots of their runs.
func (s *scanTile) carryWithinTile() Value {
	b, one := s.b, ir.Const(1)
	borrowed := Load(s.held, s.runStart(), s.Degree)
	behind := func(x Value, distance ir.Word) Value {
		Store(s.held, s.runStart(), x)
		b.Barrier()
		x = s.when(distance.Le(b.Thread()), s.empty(), func() Value {
			return Load(s.held, b.Thread().Sub(distance).Mul(ir.Const(s.run)), s.Degree)
		})
		b.Barrier()
		return x
	}
	// After step k, a thread has the result for its own run and the 2^(k+1) - 1 before it.
	carry := behind(s.iterate(ir.Const(0), ir.Const(spec.Log(scanThreads)), s.total(), func(k ir.Word, x Value) Value {
		return s.join(x, behind(x, one.ShlBy(k)), s.runPower(k))
	}), one)
	Store(s.held, s.runStart(), borrowed)
	return carry
}
