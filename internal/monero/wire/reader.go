// Package wire reads Monero's transactions and blocks.
package wire

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// A reader consumes bytes. Its first failure sticks, and empties it.
type reader struct {
	data []byte
	next int
	err  error
}

func (r *reader) left() int { return len(r.data) - r.next }

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("at byte %d of %d: %s", r.next, len(r.data), fmt.Sprintf(format, args...))
	}
	r.next = len(r.data)
}

// bytes returns the next n bytes, or nil after a failure.
func (r *reader) bytes(n int, what string) []byte {
	if n > r.left() {
		r.fail("truncated in %s", what)
		return nil
	}
	r.next += n
	return r.data[r.next-n : r.next : r.next]
}

func (r *reader) byte(what string) byte {
	if r.next == len(r.data) {
		r.fail("truncated in %s", what)
		return 0
	}
	r.next++
	return r.data[r.next-1]
}

// varint reads an integer of at most 64 bits, in its shortest form.
func (r *reader) varint(what string) uint64 {
	if r.next < len(r.data) && r.data[r.next] < 0x80 {
		r.next++
		return uint64(r.data[r.next-1])
	}
	value, n := binary.Uvarint(r.data[r.next:])
	switch {
	case n == 0:
		r.fail("truncated in %s", what)
	case n < 0 || n > 1 && r.data[r.next+n-1] == 0:
		r.fail("%s is not a canonical varint", what)
	default:
		r.next += n
		return value
	}
	return 0
}

// varints returns the bytes of the next n varints. It takes together all that end within a word,
// until one ends in a zero byte, and so may not be in its shortest form.
func (r *reader) varints(n int, what string) []byte {
	const lowBits, highBits = 0x0101010101010101, 0x8080808080808080
	start, rest := r.next, r.data[r.next:]
	for n > 0 && len(rest) >= 8 {
		word := binary.LittleEndian.Uint64(rest)
		ends := ^word & highBits
		count := bits.OnesCount64(ends)
		for ; count > n; count-- {
			ends &^= 1 << (bits.Len64(ends) - 1)
		}
		if count == 0 || (word-lowBits)&ends != 0 {
			break
		}
		n, rest = n-count, rest[bits.Len64(ends)/8:]
	}
	r.next = len(r.data) - len(rest)
	for range n {
		r.varint(what)
	}
	return r.data[start:r.next]
}

// count reads the length of a list whose items take at least itemSize bytes each.
func (r *reader) count(itemSize int, what string) int {
	n := r.varint(what)
	if left := uint64(r.left()); n > left || n*uint64(itemSize) > left {
		r.fail("truncated: %s is %d, with %d bytes left", what, n, left)
		return 0
	}
	return int(n)
}
