package expr_test

import (
	"context"
	"fmt"
	"log"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/expr"
	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/ntt"
)

// The constraint that each row is k times the one before holds everywhere but in
// the last row, whose next is the first.
func Example() {
	trace, k := expr.NewMatrix[field.Element]("trace"), expr.NewParam[field.Element]("k")
	program, err := expr.Compile[field.Element](k.Expr().Mul(trace.At(0, 0)).Sub(trace.At(0, 1)))
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	d, err := device.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()
	column := []field.Element{field.NewElement(1), field.NewElement(3), field.NewElement(9), field.NewElement(27)}
	values, err := buffer.From(ctx, d, column)
	if err != nil {
		log.Fatal(err)
	}
	if err := program.Eval(values, ntt.Domain{}, trace.Bind(values), k.Bind(field.NewElement(3))); err != nil {
		log.Fatal(err)
	}
	if err := values.Read(ctx, column); err != nil {
		log.Fatal(err)
	}
	for _, x := range column {
		fmt.Println(x.String())
	}
	// Output:
	// 0
	// 0
	// 0
	// 80
}
