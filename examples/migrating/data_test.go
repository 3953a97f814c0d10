package migrating_test

import (
	"fmt"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/ntt"
)

// No goroutine or thread has a current device: a call runs where its buffers are.
func Example_device() {
	d := must(device.Open("cpu:0")) // or "cuda:0", or "" for the best
	defer d.Close()
	b := must(buffer.From(ctx, d, elements(1, 2)))
	defer b.Close()
	check(field.Add(b, b, b)) // which only queues the work
	check(d.Sync(ctx))
	column := make([]field.Element, 2)
	check(b.Read(ctx, column)) // which would have waited anyway
	fmt.Println(&column[0], &column[1])
	// Output: 2 4
}

// Plain words are converted on the device, in place. They need not be below p.
func Example_words() {
	const p = 1<<64 - 1<<32 + 1
	d := must(device.Open(""))
	defer d.Close()
	words := must(buffer.From(ctx, d, []uint64{5, p + 3}))
	b := must(buffer.As[field.Element](words))
	check(field.FromUint64(b, words))
	check(field.Mul(b, b, b))
	check(field.ToUint64(words, b))
	fmt.Println(download(words))
	// Output: [25 9]
}

// The polynomials are 1 + 2x and 10 + 30x, laid out in either way.
func Example_batches() {
	d := must(device.Open(""))
	defer d.Close()
	b := must(buffer.New[field.Element](d, 2, 2))

	check(b.Write(ctx, elements(1, 2), elements(10, 30)))
	check(ntt.Forward(b, b, ntt.Domain{}))
	show(b)

	rows := elements(1, 10, 2, 30)
	check(b.WriteRows(ctx, rows))
	check(ntt.Forward(b, b, ntt.Domain{}))
	check(b.ReadRows(ctx, rows))
	fmt.Println(&rows[0], &rows[1], &rows[2], &rows[3])
	// Output:
	// 3 40 -1 -20
	// 3 40 -1 -20
}

func Example_vectors() {
	d := must(device.Open(""))
	defer d.Close()
	a, b, total := upload(d, 1, 2, 3), upload(d, 10, 20, 30), zeros(d, 1)
	check(field.Dot(total, a, b))
	show(total)
	check(field.Add(b, b, a))
	check(field.Mul(b, b, a))
	check(field.Sub(b, b, a))
	check(field.Scale(b, b, field.NewElement(2)))
	show(b)
	check(field.Sum(total, b))
	show(total)
	// Output:
	// 140
	// 20 84 192
	// 296
}

func Example_inverses() {
	d := must(device.Open(""))
	defer d.Close()
	a, inverses := upload(d, 2, 0, 5), zeros(d, 3)
	check(field.BatchInvert(inverses, a))
	check(field.Scale(inverses, inverses, field.NewElement(10)))
	show(inverses)
	// Output: 5 0 2
}

func Example_prefixes() {
	d := must(device.Open(""))
	defer d.Close()
	a, running := upload(d, 2, 3, 4), zeros(d, 3)
	check(field.PrefixSum(running, a))
	show(running)
	check(field.PrefixProduct(running, a))
	show(running)
	// Output:
	// 2 5 9
	// 2 6 24
}
