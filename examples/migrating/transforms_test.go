package migrating_test

import (
	"fmt"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/ntt"
)

// 1 + 2x^2 takes the values 3, -1, 3 and -1 at the powers of the fourth root of unity.
func Example_orders() {
	d := must(device.Open(""))
	defer d.Close()
	natural, reversed, values := upload(d, 1, 0, 2, 0), upload(d, 1, 2, 0, 0), zeros(d, 4)
	check(ntt.Forward(values, natural, ntt.Domain{})) // NN
	show(values)
	check(ntt.Forward(values, natural, ntt.Domain{BitReversed: true})) // NR
	show(values)
	check(ntt.Forward(values, reversed, ntt.Domain{}, ntt.ReversedCoefficients())) // RN
	show(values)
	check(ntt.Forward(values, reversed, ntt.Domain{BitReversed: true}, ntt.ReversedCoefficients())) // RR
	show(values)
	check(ntt.Inverse(values, values, ntt.Domain{BitReversed: true})) // an inverse RN
	show(values)
	// Output:
	// 3 -1 3 -1
	// 3 3 -1 -1
	// 3 -1 3 -1
	// 3 3 -1 -1
	// 1 0 2 0
}

// 1 + 2x, at 7 and -7.
func Example_coset() {
	d := must(device.Open(""))
	defer d.Close()
	b, on := upload(d, 1, 2), ntt.Domain{Shift: field.NewElement(7)}
	check(ntt.Forward(b, b, on))
	show(b)
	check(ntt.Inverse(b, b, on))
	show(b)
	// Output:
	// 15 -13
	// 1 2
}

// The two usual roots of order 8 are -2^24 and 2^24. Plonky2's shift is as unusual as its root.
func Example_roots() {
	plonky2 := ntt.Domain{Root: ntt.Plonky2Root()}
	ours, theirs := must(ntt.Domain{}.Point(8, 1)), must(plonky2.Point(8, 1))
	fmt.Println(ours.Neg(&ours), &theirs)
	plonky2.Shift = field.NewElement(14293326489335486720)
	first := must(plonky2.Point(8, 0))
	fmt.Println(&first)
	// Output:
	// 16777216 16777216
	// 14293326489335486720
}

// 1 + 2x goes from the points 1 and -1 to 7 times the powers of 2^48.
func Example_extension() {
	d := must(device.Open(""))
	defer d.Close()
	values, extended, seven := upload(d, 3, -1), zeros(d, 4), field.NewElement(7)
	check(ntt.Extend(extended, values, ntt.Domain{}, ntt.Domain{Shift: seven}))
	show(extended)
	check(ntt.Extend(extended, values, ntt.Domain{}, ntt.Domain{Shift: seven, BitReversed: true}))
	show(extended)
	// Output:
	// 15 3940649673949185 -13 18442803419740635138
	// 15 -13 3940649673949185 18442803419740635138
}

// A column may be over an extension field, whose terms are transformed apart.
func Example_extensionField() {
	d := must(device.Open(""))
	defer d.Close()
	n := field.NewElement
	b := must(buffer.From(ctx, d, []field.E2{{A0: n(5), A1: n(50)}, {A0: n(1), A1: n(10)}}))
	check(ntt.Forward(b, b, ntt.Domain{}))
	for _, x := range download(b) {
		fmt.Println(&x.A0, &x.A1)
	}
	// Output:
	// 6 60
	// 4 40
}
