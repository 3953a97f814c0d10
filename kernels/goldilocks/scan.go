package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// scanKernel gives each row the result for all rows up to it. To evaluate, it
// goes from the last row down, as Horner's rule does.
//
// A workgroup holds a tile in its memory, and each thread has a run of the tile.
// The runs' totals go up a tree. The carry, which is the result for all earlier
// tiles, enters at the root and comes down, and each thread walks its run again.
// The carry comes from the other workgroups where they may be waited for, and
// otherwise from an earlier launch.
type scanKernel variant

type scanParams[W ir.Param] struct {
	RunPowers, TilePowers [threadBits]scalar[W] // z to the length of 2^k runs, and of 2^k tiles
	Z                     scalar[W]
	Dst, Src, Carries     engine.Layout[W]
	Rows, Tiles           W
	SrcDegree             W
	Exclusive             W // a row's result leaves the row itself out
}

// scanShape returns the threads of a workgroup and the length of a run. That is
// odd, so that threads which walk their runs in step meet distinct memory banks.
func scanShape(target ir.Target, degree int) (threads, run int) {
	threads = ir.MaxThreads
	if target.WorkgroupBytes < 32<<10 {
		threads /= 2
	}
	room := target.WorkgroupBytes/(8*degree*threads) - 2 // the tree takes two Values a thread
	if target.ForwardProgress {
		room-- // and looking back one
	}
	return threads, (min(room, 15) - 1) | 1
}

func (k scanKernel) Build(b *ir.Builder) {
	f := newRuns(b, variant(k))
	threads, run := scanShape(b.Target, f.Degree)
	b.SetThreads(threads)
	p := ir.Params[scanParams[ir.Word]](b)
	dst, src := b.Data("dst", 2), b.Data("src", 2)
	held, tree := f.shared("held", threads*run), f.shared("tree", 2*threads)

	var carries carrier
	if b.Target.ForwardProgress {
		carries = newLookBack(f, p, tree)
	} else {
		carries = carriedIn{f, p, b.Data("carries", 2)}
	}
	col, order := carries.group().DivMod(p.Tiles)
	// Rows past the end count as empty, so every tile is whole.
	rowAt := func(position ir.Word) ir.Word {
		position = order.Mul(ir.Const(threads * run)).Add(position)
		if f.op == evaluating {
			return p.Tiles.Mul(ir.Const(threads * run)).Sub(ir.Const(1)).Sub(position)
		}
		return position
	}
	eachPosition := func(visit func(position, row ir.Word)) {
		for i := range run {
			position := b.Thread().Add(ir.Const(i * threads))
			visit(position, rowAt(position))
		}
	}

	loaded := map[ir.Word]Value{}
	eachPosition(func(position, row ir.Word) {
		i := engine.Index(p.Src, row.Min(p.Rows.Sub(ir.Const(1))), col)
		loaded[position] = f.Select(row.Lt(p.Rows), f.loadLifted(src, i, p.SrcDegree), f.empty())
	})
	eachPosition(func(position, _ ir.Word) { Store(held, position, loaded[position]) })
	b.Barrier()

	start, z := b.Thread().Mul(ir.Const(run)), f.param(p.Z)
	end := start.Add(ir.Const(run))
	total := f.iterate(start.Add(ir.Const(1)), end, Load(held, start, f.Degree), func(i ir.Word, before Value) Value {
		return f.join(Load(held, i, f.Degree), before, z)
	})
	before := f.sweep(tree, total, p.RunPowers[:], func() { carries.replace(tree, col, order) })
	f.iterate(start, end, before, func(i ir.Word, before Value) Value {
		through := f.join(Load(held, i, f.Degree), before, z)
		Store(held, i, f.Select(p.Exclusive.NonZero(), before, through))
		return through
	})

	b.Barrier()
	eachPosition(func(position, row ir.Word) {
		x := Load(held, position, f.Degree)
		b.If(row.Lt(p.Rows), func() { Store(dst, engine.Index(p.Dst, row, col), x) })
	})
}

// loadLifted returns Value number i of src. What is evaluated may be of a lower degree.
func (f runs) loadLifted(src Elems, i, degree ir.Word) Value {
	if f.op != evaluating || f.Degree == 1 {
		return Load(src, i, f.Degree)
	}
	x := make(Value, f.Degree)
	for k := range x {
		given := ir.Const(k).Lt(degree)
		x[k] = ElemOf(given.SelectAll(src.LoadAt(i.Mul(degree).Add(given.Select(ir.Const(k), ir.Const(0))), 0), Elem{}.Words()))
	}
	return x
}

// root is the first node of a tree in which node n has the children 2n and 2n + 1.
var root = ir.Const(1)

// sweep returns the result for all that precedes a thread's run, given each
// run's total. atRoot replaces the total at the root by the carry.
func (f runs) sweep(tree Elems, total Value, powers []scalar[ir.Word], atRoot func()) Value {
	b := f.Base.B
	threads, levels := ir.Const(b.Threads()), spec.Log(b.Threads())
	node := func(n ir.Word) Value { return Load(tree, n, f.Degree) }
	// eachParent visits the nodes whose children span 2^k runs each.
	eachParent := func(k ir.Word, visit func(parent, left, right ir.Word, power Value)) {
		b.Barrier()
		width := threads.Shr(1).ShrBy(k)
		b.If(b.Thread().Lt(width), func() {
			n := width.Add(b.Thread())
			visit(n, n.Shl(1), n.Shl(1).Add(ir.Const(1)), f.param(ir.ParamAt(powers, k)))
		})
	}

	Store(tree, threads.Add(b.Thread()), total)
	b.For(ir.Const(0), ir.Const(levels), func(k ir.Word) {
		eachParent(k, func(parent, left, right ir.Word, power Value) {
			Store(tree, parent, f.join(node(right), node(left), power))
		})
	})
	atRoot()
	b.For(ir.Const(0), ir.Const(levels), func(i ir.Word) {
		eachParent(ir.Const(levels-1).Sub(i), func(parent, left, right ir.Word, power Value) {
			before := node(parent)
			Store(tree, right, f.join(node(left), before, power))
			Store(tree, left, before)
		})
	})
	b.Barrier()
	return node(threads.Add(b.Thread()))
}

// A carrier brings a workgroup of a scan its carry.
type carrier interface {
	// group returns the number of the workgroup's tile, counting through the columns in the order of the scan.
	group() ir.Word
	// replace has thread 0 put the carry in the place of the tile's total, at the root of the tree.
	replace(tree Elems, col, order ir.Word)
}

// carriedIn reads the carries from a matrix with a row for each tile.
type carriedIn struct {
	f       runs
	p       *scanParams[ir.Word]
	carries *ir.Buffer
}

func (c carriedIn) group() ir.Word { return c.f.Base.B.Group() }

func (c carriedIn) replace(tree Elems, col, order ir.Word) {
	b, tile := c.f.Base.B, order
	if c.f.op == evaluating {
		tile = c.p.Tiles.Sub(ir.Const(1)).Sub(order)
	}
	b.If(b.Thread().IsZero(), func() {
		Store(tree, root, c.f.when(order.NonZero(), c.f.empty(), func() Value {
			return Load(c.carries, engine.Index(c.p.Carries, tile, col), c.f.Degree)
		}))
	})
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
	threads, run := scanShape(j.Target(), Degree(dst))
	tiles := engine.Groups(dst.Rows(), threads*run)
	p := scanParams[uint32]{
		Z: scalarOf(z), Rows: uint32(dst.Rows()), Tiles: uint32(tiles), SrcDegree: uint32(Degree(src)), Exclusive: Flag(exclusive),
	}
	perTile := squaresOf(p.RunPowers[:spec.Log(threads)], arith.Pow(z, run))
	squaresOf(p.TilePowers[:], perTile)

	for lo, hi := range engine.Pieces(dst.Cols(), max(1, scratchRows(j, dst)/(4*tiles)), dst, src) {
		to, from := dst.Columns(lo, hi), src.Columns(lo, hi)
		p.Dst, p.Src = to.Layout(), from.Layout()
		j.Scope(func() {
			carries := to // which a single tile does not read
			switch {
			case j.Target().ForwardProgress:
				carries = newNotices(j, tiles*to.Cols(), Degree(dst))
			case tiles > 1:
				carries = j.Scratch(tiles, to.Cols(), to.ElementBytes())
				p.Carries = carries.Layout()
				totals := reduction[K]{op: op, count: 1, rows: from.Rows(), src: lanes{view: from}, points: []K{z}}
				totals.tiles(j, lanes{view: carries}, threads*run, 1)
				scan(j, op, carries, carries, perTile, true)
			}
			engine.Launch(j, scanKernel(variantOf(op, Degree(dst), 0)), tiles*to.Cols(), &p, to, from, carries)
		})
	}
}
