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

// varints returns the bytes of the next n varints.
func (r *reader) varints(n int, what string) []byte {
	if size := plainVarints(r.data[r.next:], n); size > 0 {
		return r.bytes(size, what)
	}
	start := r.next
	for range n {
		r.varint(what)
	}
	return r.data[start:r.next]
}

// plainVarints returns the size of n varints, by counting their last bytes a word at a time. It
// returns 0 if one might be invalid: if it meets a zero byte, a varint of ten bytes or the end of data.
func plainVarints(data []byte, n int) int {
	const lowBits, highBits = 0x0101010101010101, 0x8080808080808080
	unfinished := 0 // bytes of a varint that began in the word before
	for size := 0; n > 0 && len(data) >= 8; size, data = size+8, data[8:] {
		word := binary.LittleEndian.Uint64(data)
		ends := ^word & highBits
		if ends == 0 || unfinished+bits.TrailingZeros64(ends)/8 >= 9 {
			break
		}
		zeros, counts := (word-lowBits)&ends, (ends>>7)*lowBits // byte i counts the ends up to byte i
		count := int(counts >> 56)
		if count >= n {
			last := bits.TrailingZeros64(((counts | highBits) - uint64(n)*lowBits) & highBits)
			if bits.TrailingZeros64(zeros) > last {
				return size + last/8 + 1
			}
		}
		if zeros != 0 {
			break
		}
		n, unfinished = n-count, bits.LeadingZeros64(ends)/8
	}
	return 0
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
