package engine

// SameAllocation reports whether one binding reaches both v and w, each of which
// has elements and lies in one allocation.
func (v View) SameAllocation(w View) bool { return v.block() == w.block() }
