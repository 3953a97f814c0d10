package cpu

import (
	"sync"

	"github.com/starkgpu/starkgpu/internal/algebra"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ops"
	"github.com/starkgpu/starkgpu/internal/parallel"
	"github.com/starkgpu/starkgpu/internal/vec"
)

// Polynomials implements [ops.Polynomials].
type Polynomials struct{ Job *engine.Job }

var _ ops.Polynomials = Polynomials{}

// Eval implements [ops.Polynomials].
func (c Polynomials) Eval(dst, src ops.Matrix, points algebra.Vector) {
	c.evaluate(dst, src, points, 1, func(zs algebra.Vector, part ops.Matrix, first int, values []algebra.Scalar) {
		h := newHorner(dst.Field, src.Field, zs.At(0), part.Rows())
		defer h.Return()
		scale := zs.At(0).Pow(uint64(first))
		for col := range values {
			values[col] = h.value(rows(part, col, 0, part.Rows())).Mul(scale)
		}
	})
}

// EvalValues implements [ops.Polynomials], by dot products with barycentric weights.
func (c Polynomials) EvalValues(dst, src ops.Matrix, on algebra.Domain, points algebra.Vector) {
	const sharing = 2 // points for each reading of src. A prover opens at two, and their weights fit the first-level cache
	reciprocals := sync.OnceValue(func() subgroup { return newSubgroup(on.Reciprocals(), algebra.Log(src.Rows())) })
	c.evaluate(dst, src, points, sharing, func(zs algebra.Vector, part ops.Matrix, first int, values []algebra.Scalar) {
		f, source, all, room := vec.For(dst.Field), vec.For(src.Field), columns(part), vec.Borrow()
		defer room.Return()
		lines, ws := make([]algebra.Line, zs.Len()), make([]weights, zs.Len())
		for i := range ws {
			lines[i], ws[i] = on.Barycentric(src.Rows(), zs.At(i)), newWeights(f, src.Field)
			defer ws[i].Return()
		}
		for lo, hi := range vec.Runs(part.Rows()) {
			inverses := f.Slice(room[:], 0, hi-lo)
			for i, w := range ws {
				reciprocals().invertLine(inverses, lines[i], first+lo)
				w.set(inverses)
			}
			for col, column := range all {
				for i, w := range ws {
					value := &values[col*len(ws)+i]
					*value = value.Add(w.dot(source.Slice(column, lo, hi)))
				}
			}
		}
	})
}

// evaluate sets row i of dst to a sum over parts of src, for up to so many points at a time. For the part
// whose first row is first, share sets values, which start as zeros, to each column's shares at the points zs.
func (c Polynomials) evaluate(dst, src ops.Matrix, points algebra.Vector, sharing int, share func(zs algebra.Vector, part ops.Matrix, first int, values []algebra.Scalar)) {
	points.Words = engine.Keep(c.Job, points.Words)
	if src.Same(dst.View) {
		src = ops.Scratch(c.Job, src.Field, src.Rows(), src.Cols())
		Moves(c).Copy(src.View, dst.View)
	}
	Moves(c).Copy(dst.View, engine.View{})
	c.Job.Host(func() {
		const together = 256 // columns, which share their weights
		f, p := vec.For(dst.Field), newParts(src.Rows(), engine.Groups(points.Len(), sharing))
		var mu sync.Mutex
		groups := engine.Groups(src.Cols(), together)
		parallel.Range(groups*p.cols*p.perColumn, grain/max(p.length*min(src.Cols(), together), 1), func(firstTask, end int) {
			room := make([]algebra.Scalar, min(src.Cols(), together)*sharing)
			for task := firstTask; task < end; task++ {
				part, firstCol := task/groups, task%groups*together
				point, lo := part/p.perColumn*sharing, min(part%p.perColumn*p.length, p.rows)
				zs, cols := points.Slice(point, min(point+sharing, points.Len())), min(together, src.Cols()-firstCol)
				values := room[:cols*zs.Len()]
				for i := range values {
					values[i] = f.Of.Lift(0)
				}
				share(zs, src.Columns(firstCol, firstCol+cols).Slice(lo, min(lo+p.length, p.rows)), lo, values)
				mu.Lock()
				for i, value := range values {
					totals, at := rows(dst, firstCol+i/zs.Len(), point, dst.Rows()), i%zs.Len()
					f.Set(totals, at, f.At(totals, at).Add(value))
				}
				mu.Unlock()
			}
		})
	})
}

// horner evaluates at one point a run at a time, as a dot product with the point's powers.
type horner struct {
	weights
	coefficients *vec.Field
	step         algebra.Scalar // the point to the power vec.Run
}

// newHorner prepares for at most n coefficients.
func newHorner(f, coefficients *algebra.Field, z algebra.Scalar, n int) horner {
	h, room := horner{weights: newWeights(vec.For(f), coefficients), coefficients: vec.For(coefficients), step: z}, vec.Borrow()
	defer room.Return()
	powers := h.f.Slice(room[:], 0, min(n, vec.Run))
	h.f.Powers(powers, f.Lift(f.One), z)
	if h.set(powers); n > vec.Run {
		h.step = z.Pow(vec.Run)
	}
	return h
}

func (h horner) value(f []uint32) algebra.Scalar {
	value, n := h.f.Of.Lift(0), h.coefficients.Len(f)
	for lo := (n - 1) / vec.Run * vec.Run; lo >= 0; lo -= vec.Run {
		value = value.Mul(h.step).Add(h.dot(h.coefficients.Slice(f, lo, min(lo+vec.Run, n))))
	}
	return value
}
