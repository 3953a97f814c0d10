// Package hashes holds hash functions, as parts for kernels.
package hashes

import "github.com/starkgpu/starkgpu/internal/ir"

// KeccakWords is the size of Keccak's state. Lane (x, y) is words 2(x + 5y) and the next,
// low half first, so that the words in little-endian order are the state's bytes.
const KeccakWords = 50

// KeccakRateWords is how many of them a block of Keccak-256 fills.
const KeccakRateWords = 34

const keccakRounds = 24

// A lane is a 64-bit number.
type lane struct{ lo, hi ir.Word }

func lanesOf(words []ir.Word) []lane {
	lanes := make([]lane, len(words)/2)
	for i := range lanes {
		lanes[i] = lane{words[2*i], words[2*i+1]}
	}
	return lanes
}

func wordsOf(lanes []lane) (words []ir.Word) {
	for _, x := range lanes {
		words = append(words, x.lo, x.hi)
	}
	return words
}

func (x lane) xor(y lane) lane    { return lane{x.lo.Xor(y.lo), x.hi.Xor(y.hi)} }
func (x lane) andNot(y lane) lane { return lane{x.lo.And(y.lo.Not()), x.hi.And(y.hi.Not())} }

// rotate rotates to the left by n modulo 64.
func (x lane) rotate(n int) lane {
	right := -n & 63
	if right >= 32 {
		x, right = lane{x.hi, x.lo}, right-32
	}
	return lane{ir.Funnel(x.lo, x.hi, right), ir.Funnel(x.hi, x.lo, right)}
}

// KeccakF returns Keccak-f[1600] of a state (FIPS 202, section 3). It is a device loop of 24 iterations.
func KeccakF(b *ir.Builder, state []ir.Word) []ir.Word {
	if len(state) != KeccakWords {
		ir.Failf("Keccak's state has %d words, not %d", KeccakWords, len(state))
	}
	return b.Fold(ir.Const(0), ir.Const(keccakRounds), state, func(round ir.Word, state []ir.Word) []ir.Word {
		return wordsOf(keccakRound(lanesOf(state), keccakConstant(round)))
	})
}

// Keccak256 returns the 8 words of the hash of a message of under 136 bytes. This is the original
// Keccak, not SHA-3. The caller appends the byte 0x01 to the message, and zeros to fill its last word.
func Keccak256(b *ir.Builder, padded []ir.Word) []ir.Word {
	state := make([]ir.Word, KeccakWords)
	copy(state[:len(padded):KeccakRateWords], padded)
	state[KeccakRateWords-1] = state[KeccakRateWords-1].Xor(ir.Const(uint32(1) << 31))
	return KeccakF(b, state)[:8]
}

func keccakRound(a []lane, constant lane) []lane {
	var parity [5]lane
	for i, x := range a {
		parity[i%5] = parity[i%5].xor(x)
	}
	theta := func(x, y int) lane { return a[x+5*y].xor(parity[(x+4)%5]).xor(parity[(x+1)%5].rotate(1)) }

	// π takes (x, y) to (y, 2x + 3y), which visits every lane but (0, 0). ρ rotates the t-th by t(t + 1)/2.
	moved := [25]lane{theta(0, 0)}
	for t, x, y := 1, 1, 0; t < 25; t++ {
		turned := theta(x, y).rotate(t * (t + 1) / 2)
		x, y = y, (2*x+3*y)%5
		moved[x+5*y] = turned
	}

	next := make([]lane, 25)
	for i := range next { // χ
		row := moved[i/5*5:]
		next[i] = moved[i].xor(row[(i+2)%5].andNot(row[(i+1)%5]))
	}
	next[0] = next[0].xor(constant) // ι
	return next
}

// keccakConstant returns ι's constant. Its bit 2^j − 1 is output 7·round + j of a shift
// register, and its others are zero. So a word for each j holds that bit of all the rounds.
func keccakConstant(round ir.Word) lane {
	var rounds [7]uint32
	register := uint8(1)
	for i := range 7 * keccakRounds {
		rounds[i%7] |= uint32(register&1) << (i / 7)
		register = register<<1 ^ register>>7*0x71
	}
	var halves [2]ir.Word
	for j, bits := range rounds {
		position := 1<<j - 1
		halves[position/32] = halves[position/32].Or(ir.Const(bits).ShrBy(round).Low(1).Shl(position % 32))
	}
	return lane{halves[0], halves[1]}
}
