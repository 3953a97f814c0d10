// Package parallel spreads a loop over the processor's cores.
package parallel

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Range calls body on disjoint ranges that cover [0, n), at the same time, and
// waits for them. It uses at most n/grain ranges, since less work than grain
// items does not pay for a goroutine.
func Range(n, grain int, body func(lo, hi int)) {
	parts := min(runtime.GOMAXPROCS(0), n/max(grain, 1))
	if parts <= 1 {
		body(0, n)
		return
	}
	start := func(part int) int { return n/parts*part + min(part, n%parts) }
	var group errgroup.Group
	for part := 1; part < parts; part++ {
		group.Go(func() error {
			body(start(part), start(part+1))
			return nil
		})
	}
	body(0, start(1))
	_ = group.Wait() // no part fails
}
