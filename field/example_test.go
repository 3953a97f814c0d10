package field_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
)

// The running product of a[i]/b[i] ends in 1, since b is a permutation of a.
func Example() {
	ctx, n := context.Background(), field.NewElement
	d, err := device.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()
	both, err := buffer.From(ctx, d, []field.Element{n(8), n(6), n(2), n(1)}, []field.Element{n(1), n(2), n(6), n(8)})
	if err != nil {
		log.Fatal(err)
	}
	a, b, products := both.Columns(0, 1), both.Columns(1, 2), make(goldilocks.Vector, 4)
	if err := errors.Join(
		field.BatchInvert(b, b),
		field.Mul(a, a, b),
		field.PrefixProduct(a, a),
		a.Read(ctx, products),
	); err != nil {
		log.Fatal(err)
	}
	fmt.Println(products)
	// Output: [8,24,8,1]
}
