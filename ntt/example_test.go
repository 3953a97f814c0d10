package ntt_test

import (
	"context"
	"fmt"
	"log"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/ntt"
)

// A trace of two rows, 5 and 3, is the values of 4 + x at 1 and -1. The first two
// points of the coset of 7, in bit-reversed order, are 7 and -7.
func ExampleExtend() {
	ctx := context.Background()
	d, err := device.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()

	trace, err := buffer.From(ctx, d, []field.Element{field.NewElement(5), field.NewElement(3)})
	if err != nil {
		log.Fatal(err)
	}
	extended, err := buffer.New[field.Element](d, 8, 1)
	if err != nil {
		log.Fatal(err)
	}
	coset := ntt.Domain{Shift: field.NewElement(7), BitReversed: true}
	if err := ntt.Extend(extended, trace, ntt.Domain{}, coset); err != nil {
		log.Fatal(err)
	}
	values := make([]field.Element, 8)
	if err := extended.Read(ctx, values); err != nil {
		log.Fatal(err)
	}
	fmt.Println(&values[0], &values[1])
	// Output: 11 -3
}
