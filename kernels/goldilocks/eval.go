package goldilocks

import (
	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels"
)

// Eval sets row i of dst to the values at points[i] of the polynomials with the coefficients in src.
func Eval[K arith.Value](j *engine.Job, dst, src engine.View, points []K) {
	if src.Empty() {
		kernels.Zero(j, dst)
		return
	}
	src = apartFrom(j, dst, src)
	perPoint := max(powersOfPoint, engine.Groups(src.Rows(), reduceTileRows))
	batch := max(1, scratchRows(j, dst)/perPoint)
	for first := 0; first < len(points); first += batch {
		some := points[first:min(first+batch, len(points))]
		for lo, hi := range engine.Pieces(dst.Cols(), reducibleCols(j, dst, src.Rows(), len(some)), dst, src) {
			r := reduction[K]{op: evaluating, count: len(some), rows: src.Rows(), src: lanes{view: src.Columns(lo, hi)}, points: some}
			j.Scope(func() { r.into(j, dst.Columns(lo, hi).Slice(first, first+len(some))) })
		}
	}
}

// EvalValues is Eval from values on a domain: their dot product with barycentric
// weights. It makes those for as many points at once, or for as many rows of one
// point, as take about the memory of src.
func EvalValues[K arith.Value](j *engine.Job, dst, src engine.View, on spec.Domain, points []K) {
	if src.Empty() {
		kernels.Zero(j, dst)
		return
	}
	src = apartFrom(j, dst, src)
	n, size := src.Rows(), int64(dst.ElementBytes())
	srcBytes := int64(n) * int64(src.Cols()) * int64(src.ElementBytes())
	room := max(scratchRows(j, dst), int(min(srcBytes, j.MaxColumnBytes(), 256<<20)/size))
	span := engine.Groups(n, engine.Groups(n, room))
	batch := max(1, min(len(points), room/span, scratchRows(j, dst)/lineValues))
	weights, lines := j.Scratch(span, batch, int(size)), make([]spec.Line[K], 0, batch)

	for first := 0; first < len(points); first += batch {
		lines = lines[:0]
		for _, z := range points[first:min(first+batch, len(points))] {
			lines = append(lines, spec.Barycentric(on, n, z))
		}
		for row := 0; row < n; row += span {
			values := src.Slice(row, min(row+span, n))
			j.Scope(func() {
				invertLines(j, weights.Slice(0, values.Rows()).Columns(0, len(lines)), lines, on.Reciprocals(), spec.Log(n), row)
				dotEach[K](j, dst.Slice(first, first+len(lines)), values, lanes{weights.Columns(0, 1), span}, row > 0)
			})
		}
	}
}

// dotEach sets row l of dst to the dot products of src's columns with the weights of lane l, or adds those to it.
func dotEach[K arith.Value](j *engine.Job, dst, src engine.View, weights lanes, adds bool) {
	for lo, hi := range engine.Pieces(dst.Cols(), reducibleCols(j, dst, src.Rows(), dst.Rows()), dst, src) {
		r := reduction[K]{op: dotting, count: dst.Rows(), rows: src.Rows(), src: lanes{view: src.Columns(lo, hi)}, weights: weights}
		sums := dst.Columns(lo, hi)
		j.Scope(func() {
			if !adds {
				r.into(j, sums)
				return
			}
			more := j.Scratch(sums.Rows(), sums.Cols(), sums.ElementBytes())
			r.into(j, more)
			Pointwise(j, spec.Add, sums, sums, more)
		})
	}
}

// apartFrom returns src, or a copy if writing dst would change it.
func apartFrom(j *engine.Job, dst, src engine.View) engine.View {
	if !dst.Same(src) {
		return src
	}
	copied := j.Scratch(src.Rows(), src.Cols(), src.ElementBytes())
	kernels.Copy(j, copied, src)
	return copied
}
