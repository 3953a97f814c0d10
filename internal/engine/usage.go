package engine

import "context"

// Usage is in bytes of device memory.
type Usage struct {
	InUse  int64 // by matrices, and by the scratch of calls in progress
	Cached int64 // tables, and idle blocks
	Peak   int64 // of InUse and the tables together
}

// Usage reports the device's memory.
func (d *Device) Usage() Usage {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return Usage{Peak: d.pool.peak}
	}
	tables := d.tableBytes()
	u := Usage{InUse: d.pool.inUse - tables, Cached: tables, Peak: d.pool.peak}
	for _, b := range d.pool.idle {
		u.Cached += b.deviceBytes()
	}
	return u
}

// ForgetUsage drops the caches and restarts the peak, so that a user is not shown what opening the device took.
func (d *Device) ForgetUsage(ctx context.Context) error {
	err := d.DropCaches(ctx)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pool.peak = d.pool.inUse
	return err
}
