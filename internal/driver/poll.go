package driver

import (
	"runtime"
	"time"
)

// Poll calls done until it returns true. A short sleep lasts a millisecond on
// most systems, which would dwarf a short wait, so with spin it only yields at first.
func Poll(spin bool, done func() bool) {
	const spinFor, longestSleep = 20 * time.Millisecond, time.Millisecond
	for start := time.Now(); !done(); {
		if waited := time.Since(start); spin && waited < spinFor {
			runtime.Gosched()
		} else {
			time.Sleep(min(waited/8, longestSleep))
		}
	}
}
