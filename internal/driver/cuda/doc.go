// Package cuda drives NVIDIA cards through the driver's own library, loaded at
// run time. The driver compiles PTX, so neither a toolkit nor cgo is needed.
package cuda

import "github.com/starkgpu/starkgpu/internal/driver"

// Backend has a device for each card, in the driver's order.
var Backend = driver.Backend{Name: "cuda", List: list, Open: open}
