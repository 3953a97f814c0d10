package cpu

import (
	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/arith"
	"github.com/starkgpu/starkgpu/internal/spec"
)

// subgroup holds the Factors of a domain.
type subgroup struct {
	low, high []fr.Element
	lowBits   int
}

func newSubgroup(d spec.Domain, logN int) subgroup {
	low, high := d.Factors(logN)
	return subgroup{low, high, spec.Log(len(low))}
}

func (s subgroup) point(row int) fr.Element {
	return arith.Mul(s.low[row&(len(s.low)-1)], s.high[row>>s.lowBits])
}

// invertLine sets dst, of at most cachedRows, to the inverses of a line at the points from firstRow on.
func invertLine[K arith.Value](dst []K, line spec.Line[K], s subgroup, firstRow int) {
	var zero K
	for i := range dst {
		switch y := arith.Sub(arith.Mul(line.Slope, s.point(firstRow+i)), line.Offset); {
		case !line.MarksRoot:
			dst[i] = y
		case y == zero:
			dst[i] = arith.One[K]()
		default:
			dst[i] = zero
		}
	}
	invertBlock(dst, dst)
}
