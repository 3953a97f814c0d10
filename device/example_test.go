package device_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/device"
)

func Example() {
	// "" is the best device present.
	d, err := device.Open("", device.MemoryLimit(1<<20))
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()

	b, err := buffer.New[uint64](d, 1<<16, 1)
	if err != nil {
		log.Print(err)
		return
	}
	defer b.Close()
	fmt.Println(d.Memory().InUse, "bytes in use")

	_, err = buffer.New[uint64](d, 1<<17, 1)
	fmt.Println("out of memory:", errors.Is(err, device.ErrOutOfMemory))
	// Output:
	// 524288 bytes in use
	// out of memory: true
}
