package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// A scan gives each row the result for all rows up to it. To evaluate, it goes
// from the last row down, as Horner's rule does.
//
// Each thread walks a run of rows, starting from its carry: the result for all
// that precedes the run. The runs of a workgroup form a tile, which passes through
// workgroup memory so that neighbouring threads load and store neighbouring rows.
// lookBackKernel and carriedKernel differ in how they find the carries.
type scanTile struct {
	runs
	b        *ir.Builder
	p        *scanParams[ir.Word]
	dst, src *ir.Buffer
	held     Elems
	run      int
	col      ir.Word
	order    ir.Word // of the tile in its column's scan
}

type scanParams[W ir.Param] struct {
	Z           scalar[W]
	RunPowers   [threadBits]scalar[W] // z to the length of 2^k runs
	Dst, Src    engine.Layout[W]
	Rows, Tiles W
	SrcDegree   W
	Exclusive   W // a row's result leaves the row itself out
}

const scanThreads = 128

// runLength is odd, so that threads which walk their runs in step meet distinct
// memory banks. Looking back wants large tiles, and so few waits. Otherwise small
// ones let more workgroups share a multiprocessor.
func runLength(target ir.Target, degree int) int {
	bytes := 12 << 10
	if target.ForwardProgress && target.WorkgroupBytes >= 24<<10 {
		bytes = 24 << 10
	}
	return max(5, (bytes/(8*degree*scanThreads)-1)|1)
}

// newScanTile sets the size of the workgroup, and declares dst and src.
func newScanTile(b *ir.Builder, v variant, p *scanParams[ir.Word]) *scanTile {
	s := &scanTile{runs: newRuns(b, v), b: b, p: p, dst: b.Data("dst", 2), src: b.Data("src", 2)}
	s.run = runLength(b.Target, s.Degree)
	b.SetThreads(scanThreads)
	s.held = s.shared("held", scanThreads*s.run)
	return s
}

// load brings the tile that col and order name into workgroup memory.
func (s *scanTile) load() {
	xs := make([]Value, s.run)
	for i := range xs {
		xs[i] = s.loadRow(s.src, s.p, s.row(i), s.col)
	}
	for i, x := range xs {
		Store(s.held, s.slot(i), x)
	}
	s.b.Barrier()
}

// loadRow returns a row of a scan's source, which if evaluated may be of a lower
// degree. Rows past the end count as empty, so every tile is whole.
func (f runs) loadRow(src *ir.Buffer, p *scanParams[ir.Word], row, col ir.Word) Value {
	i, inside := engine.Index(p.Src, row.Min(p.Rows.Sub(ir.Const(1))), col), row.Lt(p.Rows)
	if f.op != evaluating || f.Degree == 1 {
		return f.Select(inside, Load(src, i, f.Degree), f.empty())
	}
	x := f.Zero()
	for k := range x {
		term := src.Load(i.Mul(p.SrcDegree).Add(ir.Const(k).Min(p.SrcDegree.Sub(ir.Const(1)))))
		x[k] = ElemOf(inside.And(ir.Const(k).Lt(p.SrcDegree)).SelectAll(term, Elem{}.Words()))
	}
	return x
}

// slot returns the place in the tile of item i of those that a thread loads and stores.
func (s *scanTile) slot(i int) ir.Word { return s.b.Thread().Add(ir.Const(i * scanThreads)) }

// row returns the row of that item.
func (s *scanTile) row(i int) ir.Word { return s.inColumn(scanThreads*s.run, i*scanThreads) }

// inColumn returns the place in the column of the tile's item Thread + offset, where a tile has n items.
func (s *scanTile) inColumn(n, offset int) ir.Word {
	if s.op == evaluating {
		return s.p.Tiles.Sub(s.order).Mul(ir.Const(n)).Sub(s.b.Thread()).Sub(ir.Const(1 + offset))
	}
	return s.order.Mul(ir.Const(n)).Add(s.b.Thread()).Add(ir.Const(offset))
}

// runStart returns the first slot of the thread's run.
func (s *scanTile) runStart() ir.Word { return s.b.Thread().Mul(ir.Const(s.run)) }

func (s *scanTile) runPower(k ir.Word) Value { return s.param(ir.ParamAt(s.p.RunPowers[:], k)) }

// total returns the result for the thread's run alone.
func (s *scanTile) total() Value {
	start := s.runStart()
	return s.iterate(start.Add(ir.Const(1)), start.Add(ir.Const(s.run)), Load(s.held, start, s.Degree), func(slot ir.Word, before Value) Value {
		return s.join(Load(s.held, slot, s.Degree), before, s.param(s.p.Z))
	})
}

// finish computes and stores the tile's results, given the carry of each run.
func (s *scanTile) finish(carry Value) {
	s.iterate(s.runStart(), s.runStart().Add(ir.Const(s.run)), carry, func(slot ir.Word, before Value) Value {
		through := s.join(Load(s.held, slot, s.Degree), before, s.param(s.p.Z))
		Store(s.held, slot, s.Select(s.p.Exclusive.NonZero(), before, through))
		return through
	})
	s.b.Barrier()
	for i := range s.run {
		x, row := Load(s.held, s.slot(i), s.Degree), s.row(i)
		s.b.If(row.Lt(s.p.Rows), func() { Store(s.dst, engine.Index(s.p.Dst, row, s.col), x) })
	}
}

// Prefix sets row i of dst to the sum or product of src's rows up to i, with or without row i itself.
func Prefix[K arith.Value](j *engine.Job, op spec.Operator, dst, src engine.View, exclusive bool) {
	var unused K
	if op == spec.Mul {
		scan(j, multiplying, dst, src, unused, exclusive)
	} else {
		scan(j, adding, dst, src, unused, exclusive)
	}
}

// DivLinear sets dst to the quotient of src by x - z: row i is the value at z of the rows above i.
func DivLinear[K arith.Value](j *engine.Job, dst, src engine.View, z K) {
	scan(j, evaluating, dst, src, z, true)
}

func scan[K arith.Value](j *engine.Job, op operation, dst, src engine.View, z K, exclusive bool) {
	v := variantOf(op, Degree(dst), 0)
	run := runLength(j.Target(), v.degree())
	tiles, perRun := engine.Groups(dst.Rows(), scanThreads*run), arith.Pow(z, run)
	p := scanParams[uint32]{
		Z: scalarOf(z), Rows: uint32(dst.Rows()), Tiles: uint32(tiles), SrcDegree: uint32(Degree(src)), Exclusive: Flag(exclusive),
	}
	squaresOf(p.RunPowers[:], perRun)
	// The notices of a piece, of under 16 elements for each tile, have to fit one allocation.
	for lo, hi := range engine.Pieces(dst.Cols(), max(1, scratchRows(j, dst)/(16*tiles)), dst, src) {
		to, from := dst.Columns(lo, hi), src.Columns(lo, hi)
		p.Dst, p.Src = to.Layout(), from.Layout()
		j.Scope(func() {
			if j.Target().ForwardProgress {
				scanLookingBack(j, v, to, from, &p, perRun)
			} else {
				scanInLevels(j, v, to, from, &p, perRun)
			}
		})
	}
}
