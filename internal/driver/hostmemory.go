package driver

import "math"

// HostMemory returns the bytes of memory that this process can hope for. A device
// that shares the host's memory must keep within them by itself: the system
// grants more, and ends the process when it is used.
func HostMemory() int64 { return min(physicalMemory(), math.MaxInt) }

// assumedMemory stands in where the system does not say.
const assumedMemory = 2 << 30
