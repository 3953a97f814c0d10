package scan

import (
	"cmp"
	"math"
	"slices"
)

const (
	defaultMajors, defaultMinors = 50, 200
	defaultMaxSubaddresses       = 1 << 20
	mostSubaddresses             = 1 << 27
)

// A window is the set of subaddresses that an account watches: the major indices below the highest
// used plus lookahead.Major, and under each the minor ones below its highest used plus lookahead.Minor.
type window struct {
	lookahead Subaddress
	limit     uint64
	used      []Subaddress // the highest under each major index that has one, in order; never modified
}

func newWindow(lookahead Subaddress, limit uint64, used []Subaddress) window {
	used = slices.Clone(used)
	slices.SortFunc(used, func(a, b Subaddress) int {
		return cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(b.Minor, a.Minor))
	})
	return window{
		lookahead: Subaddress{cmp.Or(lookahead.Major, defaultMajors), cmp.Or(lookahead.Minor, defaultMinors)},
		limit:     limit,
		used:      slices.CompactFunc(used, func(a, b Subaddress) bool { return a.Major == b.Major }),
	}
}

func (w window) find(major uint32) (position int, found bool) {
	return slices.BinarySearchFunc(w.used, major, func(s Subaddress, major uint32) int { return cmp.Compare(s.Major, major) })
}

func saturatingSum(a, b uint32) uint32 { return a + min(b, math.MaxUint32-a) }

func (w window) majors() uint32 {
	if len(w.used) == 0 {
		return w.lookahead.Major
	}
	return saturatingSum(w.used[len(w.used)-1].Major, w.lookahead.Major)
}

func (w window) minors(major uint32) uint32 {
	if i, found := w.find(major); found {
		return saturatingSum(w.used[i].Minor, w.lookahead.Minor)
	}
	return w.lookahead.Minor
}

func (w window) size() uint64 {
	size := uint64(w.majors()) * uint64(w.lookahead.Minor)
	for _, s := range w.used {
		size += uint64(saturatingSum(s.Minor, w.lookahead.Minor) - w.lookahead.Minor)
	}
	return size
}

func (w window) covers(s Subaddress) bool { return s.Major < w.majors() && s.Minor < w.minors(s.Major) }

// with returns the window once s has been used. If that is past the limit, it returns w and false.
func (w window) with(s Subaddress) (window, bool) {
	grown := w
	switch i, found := w.find(s.Major); {
	case !found:
		grown.used = slices.Concat(w.used[:i], []Subaddress{s}, w.used[i:])
	case w.used[i].Minor < s.Minor:
		grown.used = slices.Clone(w.used)
		grown.used[i] = s
	default:
		return w, true
	}
	if grown.size() > w.limit {
		return w, false
	}
	return grown, true
}
