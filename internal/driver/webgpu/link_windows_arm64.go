//go:build cgo

package webgpu

// The binding's archive for this platform was built with Microsoft's tools, and does not link
// with those that cgo uses. It lacks two libraries, and the virtual table of C++'s type_info,
// whose address Rust puts in the descriptor of a panic.

// #cgo LDFLAGS: -lole32 -loleaut32
// __attribute__((selectany)) const void *starkgpu_type_info[1] __asm__("??_7type_info@@6B@") = {0};
import "C"
