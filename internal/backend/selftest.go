package backend

import (
	"context"
	"fmt"

	fr "github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/internal/engine"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/kernels/goldilocks"
)

// probes are stored words on either side of every carry in the field's arithmetic, and two with no pattern.
var probes = []fr.Element{
	{0}, {1}, {2}, {1<<24 - 1}, {1<<32 - 1}, {1 << 32}, {1<<32 + 1}, {1<<48 - 1}, {1<<63 - 1}, {1 << 63},
	{0xfffffffe_ffffffff}, {0xffffffff_00000000}, {0xfffffffe_00000001}, {0x00ffffff_ff000000},
	{0x9e3779b9_7f4a7c15}, {0x185629dc_da58878c},
}

// checkArithmetic catches a shader compiler that is wrong.
func checkArithmetic(d *engine.Device) error {
	if err := compareProbes(d); err != nil {
		return err
	}
	return d.ForgetUsage(context.Background())
}

// compareProbes compares the device's sum, difference and product of every pair of probes with gnark-crypto's.
func compareProbes(d *engine.Device) error {
	const op = "testing its arithmetic"
	ctx := context.Background()
	var xs, ys []fr.Element
	for _, x := range probes {
		for _, y := range probes {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	operators := []struct {
		symbol string
		apply  func(z, x, y *fr.Element) *fr.Element
	}{spec.Add: {"+", (*fr.Element).Add}, spec.Sub: {"-", (*fr.Element).Sub}, spec.Mul: {"*", (*fr.Element).Mul}}

	results, err := d.NewMatrix(ctx, op, len(xs), len(operators), fr.Bytes, true)
	if err != nil {
		return err
	}
	defer results.Close()
	job, err := engine.Begin(op, engine.Dst("results", &results))
	if err != nil {
		return err
	}
	defer job.End()
	if err := job.Run(func() {
		x, y := engine.Constants(job, xs), engine.Constants(job, ys)
		for i := range operators {
			goldilocks.Pointwise(job, spec.Operator(i), results.Columns(i, i+1), x, y)
		}
	}, nil); err != nil {
		return err
	}

	got := make([]fr.Element, len(xs))
	for i, operator := range operators {
		if err := engine.ReadColumns(ctx, op, results.Columns(i, i+1), got); err != nil {
			return err
		}
		for row, x := range xs {
			if want := operator.apply(new(fr.Element), &x, &ys[row]); got[row] != *want {
				return fmt.Errorf("its driver computes the words %#x %s %#x as %#x, not %#x",
					x[0], operator.symbol, ys[row][0], got[row][0], want[0])
			}
		}
	}
	return nil
}
