// Package epee reads and writes "portable storage", the binary format of monerod's .bin calls.
package epee

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Object maps names to values: uint64 for every kind of number, bool, []byte, Object,
// []uint64 for an array of numbers or booleans, [][]byte and []Object.
// A field that would be an empty array is left out by monerod.
type Object map[string]any

// Get returns the named field, or zero if it is absent or of another type.
func Get[T any](o Object, name string) T {
	value, _ := o[name].(T)
	return value
}

const signature = "\x01\x11\x01\x01\x01\x01\x02\x01\x01"

const (
	typeUint64 = 5
	typeString = 10
	typeBool   = 11
	typeObject = 12
	arrayFlag  = 0x80

	maxDepth = 16
	// maxValues bounds the memory that a few bytes can claim. A page of blocks has about 150,000.
	maxValues = 1 << 21
)

// numberSizes gives the bytes of the signed types, the unsigned ones, double and bool.
var numberSizes = [256]int{1: 8, 2: 4, 3: 2, 4: 1, 5: 8, 6: 4, 7: 2, 8: 1, 9: 8, typeBool: 1}

// Encode returns a message that holds o, whose values must be of the types listed for Object.
func Encode(o Object) []byte { return appendObject([]byte(signature), o) }

func appendObject(b []byte, o Object) []byte {
	b = appendSize(b, len(o))
	for _, name := range slices.Sorted(maps.Keys(o)) {
		b = append(append(b, byte(len(name))), name...)
		switch value := o[name].(type) {
		case uint64:
			b = binary.LittleEndian.AppendUint64(append(b, typeUint64), value)
		case bool:
			b = append(b, typeBool, 0)
			if value {
				b[len(b)-1] = 1
			}
		case []byte:
			b = appendString(append(b, typeString), value)
		case Object:
			b = appendObject(append(b, typeObject), value)
		case []uint64:
			b = appendArray(b, typeUint64, value, binary.LittleEndian.AppendUint64)
		case [][]byte:
			b = appendArray(b, typeString, value, appendString)
		case []Object:
			b = appendArray(b, typeObject, value, appendObject)
		default:
			panic(fmt.Sprintf("epee: field %s has type %T", name, value))
		}
	}
	return b
}

func appendArray[T any](b []byte, kind byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = appendSize(append(b, kind|arrayFlag), len(items))
	for _, item := range items {
		b = appendItem(b, item)
	}
	return b
}

func appendString(b, s []byte) []byte { return append(appendSize(b, len(s)), s...) }

// appendSize writes n·4 + k in 2^k bytes.
func appendSize(b []byte, n int) []byte {
	k := 0
	for uint64(n)>>(8<<k-2) != 0 {
		k++
	}
	return append(b, binary.LittleEndian.AppendUint64(nil, uint64(n)<<2|uint64(k))[:1<<k]...)
}

// Decode reads a message. The strings in the result point into it.
func Decode(message []byte) (Object, error) {
	rest, ok := bytes.CutPrefix(message, []byte(signature))
	if !ok {
		return nil, errors.New("not in monerod's binary format")
	}
	d := decoder{rest: rest}
	o := d.object()
	if d.err != nil {
		return nil, d.err
	}
	return o, nil
}

// A decoder's first failure sticks, and empties it.
type decoder struct {
	rest          []byte
	depth, values int
	err           error
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf(format, args...)
	}
	d.rest = nil
}

func (d *decoder) take(n int) (taken []byte) {
	if n > len(d.rest) {
		d.fail("the message is truncated")
		return nil
	}
	taken, d.rest = d.rest[:n:n], d.rest[n:]
	return taken
}

func (d *decoder) number(size int) uint64 {
	var wide [8]byte
	copy(wide[:], d.take(size))
	return binary.LittleEndian.Uint64(wide[:])
}

// size reads the length of something whose items take at least a byte each.
func (d *decoder) size() int {
	width := 1
	if len(d.rest) > 0 {
		width <<= d.rest[0] & 3
	}
	n := d.number(width) >> 2
	if n > uint64(len(d.rest)) {
		d.fail("the message is truncated: it announces %d items with %d bytes left", n, len(d.rest))
		return 0
	}
	return int(n)
}

// count reads a number of values that are about to be stored.
func (d *decoder) count() int {
	n := d.size()
	if n > maxValues-d.values {
		d.fail("the message has over %d values", maxValues)
		return 0
	}
	d.values += n
	return n
}

func (d *decoder) string() []byte { return d.take(d.size()) }

func (d *decoder) object() Object {
	if d.depth++; d.depth > maxDepth {
		d.fail("the message is nested over %d deep", maxDepth)
	}
	o := Object{}
	for n := d.count(); n > 0 && d.err == nil; n-- {
		name := string(d.take(int(d.number(1))))
		o[name] = d.value(byte(d.number(1)))
	}
	d.depth--
	return o
}

func (d *decoder) value(kind byte) any {
	switch itemSize := numberSizes[kind&^arrayFlag]; {
	case kind == typeBool:
		return d.number(1) != 0
	case kind == typeString:
		return d.string()
	case kind == typeObject:
		return d.object()
	case kind == typeString|arrayFlag:
		return array(d, d.string)
	case kind == typeObject|arrayFlag:
		return array(d, d.object)
	case itemSize == 0:
		d.fail("the message has a value of type %#02x", kind)
		return nil
	case kind&arrayFlag != 0:
		return array(d, func() uint64 { return d.number(itemSize) })
	default:
		return d.number(itemSize)
	}
}

func array[T any](d *decoder, item func() T) []T {
	var items []T
	for n := d.count(); n > 0 && d.err == nil; n-- {
		items = append(items, item())
	}
	return items
}
