package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels"
)

// reduceKernel adds, evaluates or dots each tile of rows. It does so for each of
// several lanes: the points of an evaluation, or the weight vectors of a dot product.
type reduceKernel variant

type reduceParams[W ir.Param] struct {
	Powers             [paramPoints * powersOfPoint]scalar[W]
	Dst, Src, Weights  laneLayout[W] // Dst has a row for each tile
	Rows, Lanes, Tiles W
}

// laneLayout puts the matrix of lane l at an offset of l * Step.
type laneLayout[W ir.Param] struct {
	Layout engine.Layout[W]
	Step   W
}

func (k reduceKernel) Build(b *ir.Builder) {
	b.StartEarly()
	b.SetGroupsPerDispatch(1 << 13)
	p := ir.Params[reduceParams[ir.Word]](b)
	dst, src, weights := b.Data("dst", 2), b.Data("src", 2), b.Data("weights", 2)
	f, g := newRuns(b, variant(k)), NewField(b, variant(k).operandDegree())
	if f.op == evaluating && f.Degree > g.Degree {
		// The point's powers would crowd out other workgroups, which costs more than spilling a few words.
		b.SetResident(4)
		b.AllowSpills()
	}
	// Lanes vary fastest, so that all but the first find the tile in the cache.
	rest, lane := b.Group().DivMod(p.Lanes)
	col, tile := rest.DivMod(p.Tiles)
	at := func(l laneLayout[ir.Word], row ir.Word) ir.Word {
		return engine.Index(l.Layout, lane.Mul(l.Step), col).Add(row)
	}
	weight := func(row ir.Word) Value { return Load(weights, at(p.Weights, row), f.Degree) }
	power := func(k ir.Word) Value {
		if f.op != evaluating {
			return nil
		}
		inParams := f.param(ir.ParamAt(p.Powers[:], lane.Min(ir.Const(paramPoints-1)).Mul(ir.Const(powersOfPoint)).Add(k)))
		return f.when(ir.Const(paramPoints).Lt(p.Lanes), inParams, func() Value { return weight(k) })
	}

	// At step s, thread t takes row 256 s + t of the tile. The last steps come first, for Horner's rule.
	first, unroll := tile.Mul(ir.Const(reduceTileRows)), stepsInFlight(variant(k))
	last := p.Rows.Sub(first).Min(ir.Const(reduceTileRows)).Sub(ir.Const(1))
	lastRound, _ := last.DivMod(ir.Const(unroll * b.Threads()))
	steps := make([]Value, unroll) // z^256, z^512, ...
	for i := range steps {
		steps[i] = power(ir.Const(threadBits + i))
	}
	total := f.iterate(ir.Const(0), lastRound.Add(ir.Const(1)), f.Zero(), func(round ir.Word, total Value) Value {
		xs, ws := make([]Value, unroll), make([]Value, unroll)
		for i := range xs {
			position := lastRound.Sub(round).Mul(ir.Const(unroll * b.Threads())).Add(b.Thread()).Add(ir.Const(i * b.Threads()))
			row := first.Add(position.Min(last))
			xs[i] = g.Select(position.Le(last), Load(src, at(p.Src, row), g.Degree), g.Zero())
			if f.op == dotting {
				ws[i] = weight(row)
			}
		}
		switch {
		case f.op == dotting:
			return f.addProducts(total, ws, xs)
		case f.Degree > g.Degree: // products with coefficients are cheaper than those of Horner's rule
			return f.addProducts(f.join(append(xs[0], f.Zero()[g.Degree:]...), total, steps[unroll-1]), steps[:unroll-1], xs[1:])
		}
		return f.joinAll(xs, total, steps[0])
	})
	total = f.gather(total, power)
	b.If(b.Thread().IsZero(), func() { Store(dst, at(p.Dst, tile), total) })
}

// stepsInFlight is how many loads a thread starts before it needs the first. Base
// coefficients at an extension's point share one full product among so many.
func stepsInFlight(v variant) int {
	if v.operation() == evaluating && v.degree() > v.operandDegree() {
		return maxStepsInFlight
	}
	return cellsPerThread(v.operandDegree())
}

// lanes is a matrix for each lane: view, and the same moved on by multiples of step elements.
type lanes struct {
	view engine.View
	step int
}

func (l lanes) layout() laneLayout[uint32] {
	return laneLayout[uint32]{l.view.Layout(), uint32(l.step)}
}

// A reduction takes rows of src to one Value, in each column and each of count
// lanes. Every view lies in one allocation.
type reduction[K arith.Value] struct {
	op           operation
	count, rows  int
	src, weights lanes
	points       []K // one for each lane, to evaluate at
}

// reduceTileRows is enough for a tile's last steps, which use few threads, not to matter.
const reduceTileRows = 64 * ir.MaxThreads

// tiles sets a row of dst for each tile. The points are taken to the given power.
func (r reduction[K]) tiles(j *engine.Job, dst lanes, exponent int) {
	tiles := engine.Groups(r.rows, reduceTileRows)
	p := reduceParams[uint32]{Rows: uint32(r.rows), Lanes: uint32(r.count), Tiles: uint32(tiles)}
	if r.op != dotting {
		r.weights = r.src // which is bound, and not read
	}
	if r.op == evaluating {
		var onStack [len(p.Powers)]K
		powers := onStack[:0]
		for _, z := range r.points {
			powers = appendPowers(powers, arith.Pow(z, exponent))
		}
		if r.count > paramPoints {
			r.weights = lanes{engine.Constants(j, powers), powersOfPoint}
		} else {
			for i, power := range powers {
				p.Powers[i] = scalarOf(power)
			}
		}
	}
	p.Dst, p.Src, p.Weights = dst.layout(), r.src.layout(), r.weights.layout()
	kernel := reduceKernel(variantOf(r.op, arith.Degree[K](), Degree(r.src.view)))
	engine.Launch(j, kernel, r.count*tiles*dst.view.Cols(), &p, dst.view, r.src.view, r.weights.view)
}

const (
	maxStepsInFlight = 8
	powersOfPoint    = threadBits + maxStepsInFlight
	// Up to paramPoints have their powers among the parameters, since an upload takes as long as millions of rows.
	paramPoints = 3
)

// appendPowers appends the z^(2^k) that join threads, and then the z^256, z^512, ... that join steps.
func appendPowers[K arith.Value](powers []K, z K) []K {
	for range threadBits {
		powers, z = append(powers, z), arith.Mul(z, z)
	}
	for s, power := 0, z; s < maxStepsInFlight; s++ {
		powers, power = append(powers, power), arith.Mul(power, z)
	}
	return powers
}

// into sets row l of dst to the result for lane l.
func (r reduction[K]) into(j *engine.Job, dst engine.View) {
	exponent := 1
	for ; r.rows > reduceTileRows; exponent *= reduceTileRows {
		tiles := engine.Groups(r.rows, reduceTileRows)
		totals := lanes{j.Scratch(tiles*r.count, dst.Cols(), dst.ElementBytes()), tiles}
		r.tiles(j, totals, exponent)
		if r.src, r.rows = totals, tiles; r.op == dotting {
			r.op = adding
		}
	}
	r.tiles(j, lanes{dst, 1}, exponent)
}

// scratchRows bounds the scratch columns of an operation that can work in parts.
// They then stay in a large GPU's cache.
func scratchRows(j *engine.Job, like engine.View) int {
	return int(min(1<<20, j.MaxColumnBytes()/int64(like.ElementBytes())))
}

// reducibleCols returns how many columns a reduction can take at once, with its totals in one allocation.
func reducibleCols(j *engine.Job, dst engine.View, rows, count int) int {
	return max(1, scratchRows(j, dst)/(count*engine.Groups(rows, reduceTileRows)))
}

// Sum sets the one row of dst to the sum of src's rows.
func Sum[K arith.Value](j *engine.Job, dst, src engine.View) { reduce[K](j, adding, dst, src, src) }

// Dot sets the one row of dst to the sum of the rows of a * b. b may be of the base field, and of one column.
func Dot[K arith.Value](j *engine.Job, dst, a, b engine.View) { reduce[K](j, dotting, dst, a, b) }

func reduce[K arith.Value](j *engine.Job, op operation, dst, weights, src engine.View) {
	if src.Empty() {
		kernels.Zero(j, dst)
		return
	}
	for lo, hi := range engine.Pieces(dst.Cols(), reducibleCols(j, dst, src.Rows(), 1), dst, weights, src) {
		r := reduction[K]{op: op, count: 1, rows: src.Rows(), src: lanes{view: src.Operand(lo, hi)}, weights: lanes{view: weights.Columns(lo, hi)}}
		j.Scope(func() { r.into(j, dst.Columns(lo, hi)) })
	}
}
