package migrating_test

import (
	"fmt"
	"slices"

	"github.com/consensys/gnark-crypto/field/goldilocks"
	"github.com/consensys/gnark-crypto/field/goldilocks/fft"
	"github.com/consensys/gnark-crypto/utils"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/ntt"
)

// A vector of gnark-crypto's goes to the device and back as it is.
func Example_gnarkVector() {
	d := must(device.Open(""))
	defer d.Close()
	v, back := goldilocks.Vector{goldilocks.NewElement(7), goldilocks.One()}, make(goldilocks.Vector, 2)
	b := must(buffer.From(ctx, d, v))
	check(b.Read(ctx, back))
	fmt.Println(back.String())
	// Output: [7,1]
}

func Example_gnarkDIF() {
	d := must(device.Open(""))
	defer d.Close()
	a := elements(3, 1, 4, 1, 5, 9, 2, 6)
	domain, b := fft.NewDomain(8), must(buffer.From(ctx, d, a))

	domain.FFT(a, fft.DIF)
	check(ntt.Forward(b, b, ntt.Domain{BitReversed: true}))
	fmt.Println(slices.Equal(download(b), a))

	domain.FFTInverse(a, fft.DIF)
	check(ntt.Inverse(b, b, ntt.Domain{}, ntt.ReversedCoefficients()))
	fmt.Println(slices.Equal(download(b), a))
	// Output:
	// true
	// true
}

func Example_gnarkDIT() {
	d := must(device.Open(""))
	defer d.Close()
	a := elements(3, 1, 4, 1, 5, 9, 2, 6)
	domain, b := fft.NewDomain(8), must(buffer.From(ctx, d, a))

	domain.FFT(a, fft.DIT)
	check(ntt.Forward(b, b, ntt.Domain{}, ntt.ReversedCoefficients()))
	fmt.Println(slices.Equal(download(b), a))

	domain.FFTInverse(a, fft.DIT)
	check(ntt.Inverse(b, b, ntt.Domain{BitReversed: true}))
	fmt.Println(slices.Equal(download(b), a))
	// Output:
	// true
	// true
}

func Example_gnarkCoset() {
	d := must(device.Open(""))
	defer d.Close()
	a := elements(3, 1, 4, 1, 5, 9, 2, 6)
	b := must(buffer.From(ctx, d, a))

	fft.NewDomain(8).FFT(a, fft.DIF, fft.OnCoset())
	check(ntt.Forward(b, b, ntt.Domain{Shift: field.NewElement(7), BitReversed: true}))
	fmt.Println(slices.Equal(download(b), a))

	utils.BitReverse(a)
	check(ntt.BitReverse(b, b))
	fmt.Println(slices.Equal(download(b), a))
	// Output:
	// true
	// true
}
