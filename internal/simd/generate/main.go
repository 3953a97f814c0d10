// Command generate writes the assembly of package simd. It is a module of its own, so that the library does not depend on avo.
//
// Each loop is written once, on the arithmetic of a [field], which is written once for both instruction sets.
package main

import "github.com/mmcloughlin/avo/build"

func main() {
	build.ConstraintExpr("!purego")
	for _, s := range []isa{{name: "AVX2", bytes: 32}, {name: "AVX512", bytes: 64}} {
		for _, f := range []field{&monty31{isa: s}, &goldilocks{isa: s}} {
			g := generator{s, f}
			g.pointwise()
			g.dot()
			g.binomial()
			g.firstBlock()
			for _, transposed := range []bool{false, true} {
				g.longBlocks(transposed)
				g.shortBlocks(transposed)
			}
			for _, degree := range f.degrees() {
				g.poseidon2(degree)
			}
		}
		s.keccak()
	}
	build.Generate()
}

// A field is arithmetic on vectors of elements as they are stored: in Montgomery's form, and below p.
type field interface {
	name() string
	elementBytes() int
	// begin loads the constants, at the start of a function.
	begin()

	add(x, y vector) vector
	sub(x, y vector) vector
	addAndSub(x, y vector) (sum, difference vector)
	mul(x, y vector) vector
	// prepare takes a factor that many products share, and scale multiplies by it.
	prepare(w vector) factor
	scale(x vector, w factor) vector
	// products returns 64-bit numbers whose sum is that of the integers x y. Those in entry j count 2^(32 j) times.
	products(x, y vector) [][]vector

	// sBox returns (x + c)^degree, for a round constant as simd.Rounds has it.
	sBox(x, c vector, degree int) vector
	degrees() []int
	// ways is how many vectors to work on in step: enough to hide a product's latency, if the registers allow.
	ways() int
}

// A factor has up to factorVectors parts.
type factor []vector

const factorVectors = 4

// A generator writes the functions of one field, in one instruction set.
type generator struct {
	isa
	field
}

// function starts one whose first parameter is the modulus.
func (g generator) function(name, signature string) {
	build.TEXT(name+g.field.name()+g.isa.name, 0, "func(modulus uint64, "+signature)
	g.begin()
}
