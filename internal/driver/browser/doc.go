//go:build js

// Package browser drives a browser's WebGPU through syscall/js. The native
// driver's binding has a JavaScript half too, but that reports no errors.
//
// Three things differ from native WebGPU:
//
//   - Every outcome is a promise. Waiting for one parks the goroutine, which hands the thread back to the event loop.
//   - Go cannot reach mapped memory, so staging is Go's own and is copied across.
//   - A dispatch may not bind one buffer as writable twice, so a kernel has a pipeline for each way in which its buffers coincide.
package browser

import "github.com/starkgpu/starkgpu/internal/driver"

// Backend has one device, the adapter that the browser picks for performance.
var Backend = driver.Backend{Name: "webgpu", List: list, Open: open}
