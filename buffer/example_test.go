package buffer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
)

func Example() {
	ctx := context.Background()
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	d, err := device.Open("")
	check(err)
	defer d.Close()

	b, err := buffer.From(ctx, d, []uint32{1, 2, 3}, []uint32{4, 5, 6})
	check(err)
	defer b.Close()

	// The last row takes the values of the first.
	check(buffer.Copy(b.Slice(2, 3), b.Slice(0, 1)))

	check(b.Columns(1, 2).Map(ctx, buffer.ReadWrite, func(columns [][]uint32) error {
		columns[0][1] *= 10
		return nil
	}))

	rows := make([]uint32, 6)
	check(b.ReadRows(ctx, rows))
	fmt.Println(rows)
	// Output: [1 4 2 50 1 4]
}
