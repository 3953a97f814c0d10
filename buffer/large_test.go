package buffer_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/internal/parallel"
)

// checkLarge moves a matrix in which every element tells its place.
func checkLarge(t *testing.T, d *device.Device, rows, cols int) {
	label := func(row, col int) uint64 { return uint64(col+1)<<40 | uint64(row) }
	// wrong counts the elements that are not those from firstRow on.
	wrong := func(firstRow, rows int, at func(row, col int) uint64) error {
		var count atomic.Int64
		parallel.Range(rows, 1, func(lo, hi int) {
			for col := range cols {
				for row := lo; row < hi; row++ {
					if at(row, col) != label(firstRow+row, col) {
						count.Add(1)
					}
				}
			}
		})
		if count.Load() > 0 {
			return fmt.Errorf("%d elements of %d x %d are wrong", count.Load(), rows, cols)
		}
		return nil
	}

	ctx, memory := t.Context(), make([]uint64, rows*cols)
	columns := make([][]uint64, cols)
	for col := range columns {
		columns[col] = memory[col*rows:][:rows]
		parallel.Range(rows, 1, func(lo, hi int) {
			for row := lo; row < hi; row++ {
				columns[col][row] = label(row, col)
			}
		})
	}
	src := devicetest.Upload(t, d, columns...)
	dst, err := buffer.New[uint64](d, rows-1, cols)
	must(t, err)
	defer dst.Close()
	must(t, buffer.Copy(dst, src.Slice(1, rows)))

	matrix := memory[:(rows-1)*cols]
	must(t, dst.ReadRows(ctx, matrix))
	must(t, wrong(1, rows-1, func(row, col int) uint64 { return matrix[row*cols+col] }))

	must(t, src.Slice(0, rows-1).WriteRows(ctx, matrix))
	must(t, src.Slice(0, rows-1).Map(ctx, buffer.ReadOnly, func(lent [][]uint64) error {
		return wrong(1, rows-1, func(row, col int) uint64 { return lent[col][row] })
	}))
}

func TestMatrixPastThePortableBinding(t *testing.T) {
	eachPath(t, func(s *devicetest.Setup) { s.Config.Portable = true }, func(t *testing.T, d *device.Device) {
		checkLarge(t, d, 6<<20+1, 3)

		const longest = 128 << 20 / 8
		b, err := buffer.New[uint64](d, longest, 1)
		must(t, err)
		defer b.Close()
		must(t, b.Slice(longest-1, longest).Write(t.Context(), []uint64{7}))
		must(t, buffer.Copy(b.Slice(0, 2), b.Slice(longest-2, longest)))
		devicetest.Holds(t, "the end of the longest column", b.Slice(0, 2), []uint64{0, 7})
		_, err = buffer.New[uint64](d, longest+1, 1)
		refused(t, err, device.ErrTooLarge, "16777217 elements", "134217728 bytes")
	})
}

func TestMatrixPastFourGiB(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *device.Device) {
		if !devicetest.Hardware(d) || testing.Short() {
			t.Skip("it takes 9 GiB of a real GPU, and as much of the host")
		}
		checkLarge(t, d, 1<<26+1, 9)
	})
}
