package merkle_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/internal/devicetest/model"
	"github.com/starkgpu/starkgpu/merkle"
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

// The sizes lie round the ends of blocks, and of the 32, 64, 136 or 272 elements that a launch takes.
func TestLeafSizes(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		for _, cols := range []int{1, 3, 4, 5, 8, 16, 17, 18, 31, 32, 33, 63, 64, 65, 135, 136, 137, 271, 272, 273, 544, 600} {
			tb := newTable(t, d, 3, 1)
			add[field.Element](tb, cols, 0)
			for _, h := range twoHashes {
				tb.checkRows(h, fmt.Sprint(cols, " columns"))
			}
		}
	})
}

func TestAnyNumberOfLeaves(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		for _, leaves := range []int{0, 1, 127, 128, 129, 1000} {
			for _, leafRows := range []int{1, 3, 16} {
				tb := newTable(t, d, leaves, leafRows)
				add[field.Element](tb, 0, 1)
				add[field.E2](tb, 1, 1)
				for _, h := range twoHashes {
					tb.checkRows(h, fmt.Sprint(leaves, " leaves of ", leafRows, " rows"))
				}
			}
		}
	})
}

func TestHeightsAndCaps(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		for _, leaves := range []int{1, 2, 4, 32} {
			tb := newTable(t, d, leaves, 4)
			add[field.E3](tb, 1, 0)
			add[field.E2](tb, 0, 1)
			for _, h := range twoHashes {
				for _, capHeight := range []int{0, 1, 2, 5, 1000} {
					tb.checkTree(h, capHeight)
				}
			}
		}
	})
}

// A launch binds five allocations, so these leaves are suspended at all lanes of a block.
func TestManyMatrices(t *testing.T) {
	dt.Each(t, func(t *testing.T, d *device.Device) {
		tb := newTable(t, d, 4, 1)
		for i := range 100 {
			add[field.Element](tb, 1+i/85, 0)
			for _, h := range twoHashes {
				tb.checkRows(h, fmt.Sprint(i+1, " matrices"))
			}
		}
		for _, h := range twoHashes {
			tb.checkTree(h, 0)
		}
	})
}

// The matrices, the tree, the suspended states and the openings each outgrow an allocation.
func TestSmallAllocations(t *testing.T) {
	dt.EachWith(t, func(s *dt.Setup) { s.MaxColumnBytes, s.Config.Portable = 8<<10, true }, func(t *testing.T, d *device.Device) {
		tall, wide := newTable(t, d, 1024, 1), newTable(t, d, 128, 2)
		add[field.Element](tall, 7, 0)
		add[field.Element](wide, 23, 1)
		add[field.E3](wide, 3, 2)
		for _, h := range twoHashes {
			tall.checkTree(h, 0)
			tall.checkTree(h, 9)
			wide.checkTree(h, 1)
			wide.checkRows(h, "a wide table")
		}
	})
}

// Row i of column c is (c + 2)^i. Each level takes several launches, and under
// WebGPU's default limits the tree and the matrix take several allocations.
func TestLargeTree(t *testing.T) {
	const rows, cols = 1 << 23, 20
	for _, portable := range []bool{false, true} {
		dt.EachWith(t, func(s *dt.Setup) { s.Config.Portable = portable }, func(t *testing.T, d *device.Device) {
			if !dt.Hardware(d) {
				t.Skip("TestSmallAllocations is its twin")
			}
			m, err := buffer.New[field.Element](d, rows, cols)
			dt.Must(t, err)
			for col := range cols {
				dt.Must(t, field.Powers(m.Columns(col, col+1), field.NewElement(1), field.NewElement(uint64(col+2))))
			}
			r, indices := dt.Rand(t), []int{0, rows/2 - 1, rows / 2, rows - 1}
			for range 500 {
				indices = append(indices, r.IntN(rows))
			}
			for _, h := range twoHashes {
				tb := &table{t: t, matrices: []merkle.Matrix{m}}
				tree := tb.commit(h, 0)
				root, err := tree.Root(t.Context())
				dt.Must(t, err)
				openings, err := tree.Open(t.Context(), indices...)
				dt.Must(t, err)
				for i, index := range indices {
					leaf := make([]field.Element, cols)
					for col := range leaf {
						leaf[col] = model.Pow(field.NewElement(uint64(col+2)), index)
					}
					if o := openings[i]; !slices.Equal(o.Values, leaf) || climb(h, index, o) != root {
						t.Fatalf("%v: leaf %d opens as %x, which is not %x under the root %x", h, index, o, leaf, root)
					}
				}
				dt.Must(t, tree.Close())
			}
		})
	}
}

func TestConcurrentTrees(t *testing.T) {
	const h = merkle.Plonky3Width8
	dt.Each(t, func(t *testing.T, d *device.Device) {
		tb := newTable(t, d, 16, 1)
		add[field.E2](tb, 3, 0)
		shared, want := tb.commit(h, 0), tb.levels(h)[4][0]
		var group sync.WaitGroup
		for index := range 8 {
			group.Go(func() {
				own, err := merkle.Commit(merkle.Config{Hash: h}, tb.matrices...)
				if err != nil {
					t.Error(err)
					return
				}
				defer own.Close()
				for _, tree := range []*merkle.Tree{shared, own} {
					if o, err := tree.Open(t.Context(), index); err != nil || climb(h, index, o[0]) != want {
						t.Errorf("leaf %d opens as %x, %v", index, o, err)
					}
				}
			})
		}
		group.Wait()
	})
}
