package ntt

import (
	"github.com/starkgpu/starkgpu/internal/algebra"
	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/ops"
	"github.com/starkgpu/starkgpu/kernels"
	"github.com/starkgpu/starkgpu/kernels/vector"
)

// run takes src, times factor unless that is empty, through work to dst. work has
// the transform's length, and dst at most that.
func (tr transform) run(j *engine.Job, dst, work, src, factor ops.Matrix) {
	if tr.plan == nil {
		if factor.Empty() {
			kernels.Backend{Job: j}.Copy(dst.View, src.View)
		} else {
			vector.Backend{Job: j}.Pointwise(algebra.Mul, dst, src, factor)
		}
		return
	}
	for lo, hi := range engine.Pieces(dst.Cols(), dst.Cols(), dst.View, work.View, src.View, factor.View) {
		launches := make([]launch, 0, maxPasses)
		for i := range tr.passes {
			l := launch{dst: work.View.Columns(lo, hi), src: work.View.Columns(lo, hi)}
			if i == 0 {
				l.src = src.View.Columns(lo, hi)
			}
			if i == 0 && !factor.Empty() {
				l.factor = factor.View.Operand(lo, hi)
			}
			if i == len(tr.passes)-1 {
				l.dst = dst.View.Columns(lo, hi)
			}
			if l.kernel = tr.kernel(i, dst.Field, &l); l.kernel.specialised() {
				engine.Prepare(j, l.kernel)
			}
			launches = append(launches, l)
		}
		for i := range launches {
			tr.launch(j, i, uint32(dst.Field.Degree/tr.lanes), &launches[i])
		}
	}
}

// maxPasses is that of the longest column.
const maxPasses = 4

// A launch is one pass over columns that lie in one allocation.
type launch struct {
	kernel           passKernel
	dst, src, factor engine.View
}

// A pass gets a specialised kernel from this length, and this many coefficients in all. Each takes the driver some tenths
// of a second to compile, which a smaller job, or a tree of products with its many short lengths, would not win back.
var specialiseFrom = struct{ logN, coefficients int }{16, 1 << 23}

// kernel returns that of pass i.
func (tr transform) kernel(i int, f *algebra.Field, l *launch) passKernel {
	k := passKernel{Field: f.Base, Lanes: tr.lanes, TileBits: tr.passes[i].tileBits, Product: !l.factor.Empty()}
	if tr.logN < specialiseFrom.logN || int64(l.dst.Cols()*f.Degree)<<tr.logN < int64(specialiseFrom.coefficients) {
		return k
	}
	k.Itinerary, k.Parts = tr.passes[i].itinerary, f.Degree/tr.lanes
	it := k.Itinerary.Value()
	if !k.Product || l.factor.Rows() == l.src.Rows() {
		k.SrcRows = evenCut(l.src.Rows(), it.SrcMask, &it.Src)
	}
	k.DstRows = evenCut(l.dst.Rows(), 1<<tr.logN-1, &it.Dst)
	return k
}

// evenCut returns rows if that is a power of two, and only a thread's own elements differ in the
// bits of a row from there up. Otherwise it returns 0. A row has at most the bits of mask.
func evenCut(rows int, mask uint32, at *places[uint32]) int {
	if n := uint32(rows); n&(n-1) != 0 || mask&-n&^union(at.Down[:]) != 0 {
		return 0
	}
	return rows
}

// launch launches pass i, for elements of so many parts.
func (tr transform) launch(j *engine.Job, i int, parts uint32, l *launch) {
	p := passParams[uint32]{Itinerary: tr.passes[i].itinerary.Value(), Parts: parts, Cols: uint32(l.dst.Cols())}
	p.Src, p.Dst = sideOf(l.src, &p.Itinerary.Src, parts), sideOf(l.dst, &p.Itinerary.Dst, parts)
	groups := int(parts) * engine.Groups(l.dst.Cols(), 1<<max(l.kernel.TileBits-tr.logN, 0)) << p.Itinerary.TileBits
	if (i%2 == 1) != tr.srcReversed {
		p.LastGroup = uint32(groups - 1) // what the pass before wrote last is still in the cache
	}
	if !l.kernel.Product {
		engine.Launch(j, l.kernel, groups, &p, l.dst, l.src, tr.table)
		return
	}
	p.Factor = sideOf(l.factor, &p.Itinerary.Src, parts)
	engine.Launch(j, l.kernel, groups, &p, l.dst, l.src, tr.table, l.factor)
}
