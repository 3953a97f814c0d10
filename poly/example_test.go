package poly_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/poly"
)

// An opening at 2: the value of 1 + 2x + 3x^2 there, and the quotient that proves it.
func Example() {
	ctx, z := context.Background(), field.NewElement(2)
	coefficients := goldilocks.Vector{field.NewElement(1), field.NewElement(2), field.NewElement(3)}
	d, err := device.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()
	f, err := buffer.From(ctx, d, coefficients)
	if err != nil {
		log.Fatal(err)
	}
	result, err := buffer.New[field.Element](d, 1, 1)
	if err != nil {
		log.Fatal(err)
	}
	value := make(goldilocks.Vector, 1)
	if err := errors.Join(
		poly.Eval(result, f, []field.Element{z}),
		poly.DivLinear(f, f, z),
		result.Read(ctx, value),
		f.Read(ctx, coefficients),
	); err != nil {
		log.Fatal(err)
	}
	fmt.Println(value, coefficients)
	// Output: [17] [8,3,0]
}
