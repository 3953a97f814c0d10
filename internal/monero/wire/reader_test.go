package wire

import (
	"math/rand/v2"
	"testing"
)

func TestVarintsTogetherAreReadAsOneByOne(t *testing.T) {
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		data, n := make([]byte, random.IntN(40)), random.IntN(12)
		alphabet := []byte{0, 1, 2, 0x7f, 0x80, 0x80, 0x81, 0xff, 0xff, 0xff}[random.IntN(4):] // from many zeros to long varints
		for i := range data {
			data[i] = alphabet[random.IntN(len(alphabet))]
		}
		together, apart := reader{data: data}, reader{data: data}
		got := together.varints(n, "one")
		for range n {
			apart.varint("one")
		}
		if len(got) != apart.next || (together.err == nil) != (apart.err == nil) {
			t.Fatalf("%d of %x: got %d bytes and %v, want %d and %v", n, data, len(got), together.err, apart.next, apart.err)
		}
		if apart.err == nil {
			accepted++
		}
	}
	if accepted < 2000 || accepted > 18_000 {
		t.Errorf("%d cases were valid, which tests too little", accepted)
	}
}
