// Package parallel spreads a loop over the processor's cores.
package parallel

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// Range calls body on disjoint ranges that cover [0, n), at the same time, and
// waits for them. It uses at most n/grain ranges, since less work than grain
// items does not pay for a goroutine. A panic in body reaches the caller, once
// all the ranges have ended.
func Range(n, grain int, body func(lo, hi int)) {
	parts := min(runtime.GOMAXPROCS(0), n/max(grain, 1))
	if parts <= 1 {
		body(0, n)
		return
	}
	start := func(part int) int { return n/parts*part + min(part, n%parts) }
	run := func(part int) (err error) {
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("%v\n%s", r, debug.Stack())
			}
		}()
		body(start(part), start(part+1))
		return nil
	}
	var group errgroup.Group
	for part := 1; part < parts; part++ {
		group.Go(func() error { return run(part) })
	}
	if err := cmp.Or(run(0), group.Wait()); err != nil {
		panic(err)
	}
}
