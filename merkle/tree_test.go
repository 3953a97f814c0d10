package merkle_test

import (
	"fmt"
	"testing"

	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
)

func TestEveryHash(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		for _, h := range allHashes {
			t.Run(h.String(), func(t *testing.T) {
				tb := newTable(t, d, 256, 2)
				add[field.Element](tb, 5, 0)
				add[field.E2](tb, 3, 1)
				add[field.E3](tb, 2, 3)
				tb.checkTree(h, 0)
			})
		}
	})
}

// The sizes lie round the ends of blocks, and of the 136 and 272 elements that a launch takes.
func TestLeafSizes(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		for _, cols := range []int{1, 3, 4, 5, 8, 16, 17, 18, 135, 136, 137, 271, 272, 273, 544, 600} {
			tb := newTable(t, d, 3, 1)
			add[field.Element](tb, cols, 0)
			for _, h := range twoHashes {
				tb.checkRows(h, fmt.Sprint(cols, " columns"))
			}
		}
	})
}
