package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ir"
	"github.com/starkgpu/starkgpu/kernels"
)

// reduceKernel makes one Value of each tile of rows. It does so for each of
// several lanes: the points of an evaluation, or the weight vectors of a dot product.
type reduceKernel variant

type reduceParams[W ir.Param] struct {
	Dst, Src, Weights laneLayout[W] // Dst has a row for each tile
	Rows, TileRows    W
	Lanes, Tiles      W
}

// laneLayout puts the matrix of lane l at an offset of l * Step.
type laneLayout[W ir.Param] struct {
	Layout engine.Layout[W]
	Step   W
}

func (k reduceKernel) Build(b *ir.Builder) {
	p := ir.Params[reduceParams[ir.Word]](b)
	dst, src, weights := b.Data("dst", 2), b.Data("src", 2), b.Data("weights", 2)
	f, g := newRuns(b, variant(k)), NewField(b, variant(k).operandDegree())
	// Lanes vary fastest, so that all but the first find the tile in the cache.
	rest, lane := b.Group().DivMod(p.Lanes)
	col, tile := rest.DivMod(p.Tiles)
	at := func(l laneLayout[ir.Word], row ir.Word) ir.Word {
		return engine.Index(l.Layout, lane.Mul(l.Step), col).Add(row)
	}
	weight := func(row ir.Word) Value { return Load(weights, at(p.Weights, row), f.Degree) }

	// At step s, thread t takes row 256 s + t of the tile.
	first, unroll := tile.Mul(p.TileRows), stepsInFlight(variant(k))
	last := p.Rows.Sub(first).Min(p.TileRows).Sub(ir.Const(1))
	rounds, _ := last.Add(ir.Const(unroll * ir.MaxThreads)).DivMod(ir.Const(unroll * ir.MaxThreads))
	total := f.iterate(ir.Const(0), rounds, f.empty(), func(round ir.Word, total Value) Value {
		xs, ws := make([]Value, unroll), make([]Value, unroll)
		for i := range xs {
			step := round.Mul(ir.Const(unroll)).Add(ir.Const(i))
			position := step.Shl(threadBits).Add(b.Thread())
			row := first.Add(position.Min(last))
			xs[i] = g.Select(position.Le(last), Load(src, at(p.Src, row), g.Degree), f.empty()[:g.Degree])
			if f.op == evaluating {
				row = step.Add(ir.Const(threadBits))
			}
			ws[i] = weight(row)
		}
		if f.op == evaluating || f.op == dotting {
			return f.addProducts(total, ws, xs)
		}
		for _, x := range xs {
			total = f.join(total, x, nil)
		}
		return total
	})
	total = f.gather(total, weight)
	b.If(b.Thread().IsZero(), func() { Store(dst, at(p.Dst, tile), total) })
}

// stepsInFlight is how many loads a thread starts before it needs the first.
func stepsInFlight(v variant) int { return cellsPerThread(v.operandDegree()) }

// addProducts returns sum + x[0] y[0] + x[1] y[1] + ...
func (f Field) addProducts(sum Value, x, y []Value) Value {
	for i := range x {
		sum = f.Add(sum, f.Mul(x[i], y[i]))
	}
	return sum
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
func (r reduction[K]) tiles(j *engine.Job, dst lanes, tileRows, exponent int) {
	v := variantOf(r.op, arith.Degree[K](), Degree(r.src.view))
	switch r.op {
	case evaluating:
		unroll := stepsInFlight(v)
		r.weights = powerTable(j, r.points, exponent, unroll*engine.Groups(min(r.rows, tileRows), unroll*ir.MaxThreads))
	case adding, multiplying:
		r.weights = r.src
	}
	tiles := engine.Groups(r.rows, tileRows)
	engine.Launch(j, reduceKernel(v), r.count*tiles*dst.view.Cols(), &reduceParams[uint32]{
		dst.layout(), r.src.layout(), r.weights.layout(), uint32(r.rows), uint32(tileRows), uint32(r.count), uint32(tiles),
	}, dst.view, r.src.view, r.weights.view)
}

// powerTableRows is the most that a point takes of a powerTable.
const powerTableRows = threadBits + reduceTileRows/ir.MaxThreads

// powerTable holds for each z = point^exponent the z^(2^k) that join threads, and then z^(256 s) for each step.
func powerTable[K arith.Value](j *engine.Job, points []K, exponent, steps int) lanes {
	var onStack [powerTableRows]K
	table := onStack[:0]
	for _, z := range points {
		z = arith.Pow(z, exponent)
		for range threadBits {
			table, z = append(table, z), arith.Mul(z, z)
		}
		for s, power := 0, arith.One[K](); s < steps; s++ {
			table, power = append(table, power), arith.Mul(power, z)
		}
	}
	return lanes{engine.Constants(j, table), threadBits + steps}
}

// into sets row l of dst to the result for lane l.
func (r reduction[K]) into(j *engine.Job, dst engine.View) {
	exponent := 1
	for ; r.rows > reduceTileRows; exponent *= reduceTileRows {
		tiles := engine.Groups(r.rows, reduceTileRows)
		totals := lanes{j.Scratch(tiles*r.count, dst.Cols(), dst.ElementBytes()), tiles}
		r.tiles(j, totals, reduceTileRows, exponent)
		if r.src, r.rows = totals, tiles; r.op == dotting {
			r.op = adding
		}
	}
	r.tiles(j, lanes{dst, 1}, reduceTileRows, exponent)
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
