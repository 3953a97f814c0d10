package engine

import (
	"fmt"
	"runtime/debug"
)

// contain turns a panic into an error. On the engine's own goroutines no user
// could recover it, and a defect in one operation would end the process.
func contain(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("a defect in starkgpu: %v\n%s", r, debug.Stack())
		}
	}()
	return f()
}
