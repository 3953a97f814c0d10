//go:build js

package browser

import (
	"errors"
	"syscall/js"
)

// object is a JavaScript dictionary.
type object = map[string]any

// A future is an outcome that the event loop will deliver.
type future struct {
	settled chan struct{}
	value   js.Value
	err     error
}

// watch returns the future of a promise. Once that is fulfilled, finish, unless it
// is nil, gives the error. It runs on the event loop, so it must not block.
func watch(promise js.Value, finish func(js.Value) error) *future {
	f := &future{settled: make(chan struct{})}
	var fulfilled, rejected js.Func
	handler := func(handle func(js.Value)) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any {
			fulfilled.Release()
			rejected.Release()
			handle(args[0])
			close(f.settled)
			return nil
		})
	}
	fulfilled = handler(func(value js.Value) {
		if f.value = value; finish != nil {
			f.err = finish(value)
		}
	})
	rejected = handler(func(reason js.Value) { f.err = errorOf(reason) })
	promise.Call("then", fulfilled, rejected)
	return f
}

// wait returns the outcome. A nil future has already succeeded.
func (f *future) wait() error {
	if f == nil {
		return nil
	}
	<-f.settled
	return f.err
}

func await(promise js.Value) (js.Value, error) {
	f := watch(promise, nil)
	err := f.wait()
	return f.value, err
}

// errorOf converts an exception, a GPUError or a GPUDeviceLostInfo.
func errorOf(v js.Value) error { return errors.New(v.Get("message").String()) }
