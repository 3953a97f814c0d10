package engine

// When a queued job fails and the device lives on, what the job should have
// written is spoiled. Jobs that read it fail in turn, and so does reading it
// back, until it is overwritten. A failure thus reaches the goroutine that would
// have used the result, whichever waits first.
type spoiled struct {
	area area
	err  error
}

// inherited returns why the batch cannot run.
func (d *Device) inherited(b *batch) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lost != nil {
		return d.lost
	}
	for _, v := range b.reads {
		for _, s := range v.store.spoiled {
			if s.area.overlaps(v.area) {
				if b.awaited && d.failure == s.err { //nolint:errorlint // the very same failure
					d.failure = nil // the reader reports it
				}
				return s.err
			}
		}
	}
	return nil
}

// recordOutcome spoils or mends what the batch writes.
func (d *Device) recordOutcome(b *batch, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, v := range b.writes {
		if s := v.store; len(s.spoiled) > 0 {
			var rest []spoiled
			for _, old := range s.spoiled {
				for _, a := range old.area.without(v.area) {
					rest = append(rest, spoiled{a, old.err})
				}
			}
			s.spoiled = rest
		}
		if err != nil {
			v.store.spoiled = append(v.store.spoiled, spoiled{v.area, err})
		}
	}
	if err != nil && d.failure == nil && !b.awaited {
		d.failure = err
	}
}
