package prefix

import (
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels"
	"github.com/starkgpu/starkgpu/kernels/arith"
	"github.com/starkgpu/starkgpu/kernels/reduce"
)

// Each thread walks a run of rows, starting from its carry: the result for all
// that precedes the run. The runs of a workgroup form a tile, which passes through
// workgroup memory so that neighbouring threads load and store neighbouring rows.
// lookBackKernel and carriedKernel differ in how they find the carries.
type tile struct {
	reduce.Runs
	shape
	p              *tileParams[ir.Word]
	dst, src, held arith.Memory
	col            ir.Word
	order          ir.Word // of the tile among those of its column
}

type tileParams[W ir.Param] struct {
	Z           arith.Scalar[W]
	RunPowers   [kernels.ThreadBits]arith.Scalar[W] // z to the length of 2^k runs
	Dst, Src    engine.Layout[W]
	Rows, Tiles W
	Exclusive   W // a row's result leaves the row itself out
}

// A shape is that of a tile: a run of rows for each thread.
type shape struct{ threads, run int }

// shapeOf gives an odd run, so that threads which walk their runs in step meet distinct
// memory banks. Looking back wants large tiles, and so few waits. Otherwise small
// ones let more workgroups share a multiprocessor. Elements of one word count as
// two, since their addresses take registers too.
func shapeOf(target ir.Target, v reduce.Variant) shape {
	const threads = 128
	bytes := 96 // of a run, at most
	if target.ForwardProgress {
		long := 192
		// Products in an extension make each wait slow. But Horner's rule on so many of the widest elements spills registers.
		if v.Field.Degree > 1 && (v.Op == reduce.Multiplying || v.Op == reduce.Evaluating && v.Field.Bytes() <= 16) {
			long = 320
		}
		if target.WorkgroupBytes >= long*threads {
			bytes = long
		}
	}
	return shape{threads, max(5, (bytes/max(8, v.Field.Bytes())-1)|1)}
}

// newTile sets the size of the workgroup, and declares dst and src.
func newTile(b *ir.Builder, v reduce.Variant, p *tileParams[ir.Word]) *tile {
	f, s := v.Runs(b), shapeOf(b.Target, v)
	b.SetThreads(s.threads)
	return &tile{Runs: f, shape: s, p: p, dst: f.Data("dst"), src: f.Source.Data("src"), held: f.Shared("held", s.threads*s.run)}
}

// load brings the tile that col and order name into workgroup memory.
func (s *tile) load() {
	xs := make([]arith.Value, s.run)
	for i := range xs {
		xs[i] = loadRow(s.Runs, s.src, s.p, s.row(i), s.col)
	}
	for i, x := range xs {
		s.held.Store(s.slot(i), x)
	}
	s.B.Barrier()
}

// loadRow returns a row of the source. Rows past the end count as empty, so every tile is whole.
func loadRow(f reduce.Runs, src arith.Memory, p *tileParams[ir.Word], row, col ir.Word) arith.Value {
	x := src.Load(engine.Index(p.Src, row.Min(p.Rows.Sub(ir.Const(1))), col))
	return ir.Select(row.Lt(p.Rows), f.Lift(x), f.Empty())
}

// slot returns the place in the tile of item i of those that a thread loads and stores.
func (s *tile) slot(i int) ir.Word { return s.B.Thread().Add(ir.Const(i * s.threads)) }

// row returns the row of that item.
func (s *tile) row(i int) ir.Word { return s.inColumn(s.threads*s.run, i*s.threads) }

// inColumn returns the place in the column of the tile's item Thread + offset, where a tile has n items.
func (s *tile) inColumn(n, offset int) ir.Word {
	if s.Op == reduce.Evaluating {
		return s.p.Tiles.Sub(s.order).Mul(ir.Const(n)).Sub(s.B.Thread()).Sub(ir.Const(1 + offset))
	}
	return s.order.Mul(ir.Const(n)).Add(s.B.Thread()).Add(ir.Const(offset))
}

// runStart returns the first slot of the thread's run.
func (s *tile) runStart() ir.Word { return s.B.Thread().Mul(ir.Const(s.run)) }

// power returns one of a list of parameters.
func (s *tile) power(list []arith.Scalar[ir.Word], k ir.Word) arith.Value {
	return s.Scalar(ir.ParamAt(list, k))
}

// total returns the result for the thread's run alone.
func (s *tile) total() arith.Value {
	start := s.runStart()
	return ir.Loop(s.B, start.Add(ir.Const(1)), start.Add(ir.Const(s.run)), s.held.Load(start), func(slot ir.Word, before arith.Value) arith.Value {
		return s.Join(s.held.Load(slot), before, s.Scalar(s.p.Z))
	})
}

// finish computes and stores the tile's results, given the carry of each run.
func (s *tile) finish(carry arith.Value) {
	ir.Loop(s.B, s.runStart(), s.runStart().Add(ir.Const(s.run)), carry, func(slot ir.Word, before arith.Value) arith.Value {
		through := s.Join(s.held.Load(slot), before, s.Scalar(s.p.Z))
		s.held.Store(slot, ir.Select(s.p.Exclusive.NonZero(), before, through))
		return through
	})
	s.B.Barrier()
	for i := range s.run {
		x, row := s.held.Load(s.slot(i)), s.row(i)
		s.B.If(row.Lt(s.p.Rows), func() { s.dst.Store(engine.Index(s.p.Dst, row, s.col), x) })
	}
}
