//go:build !purego

package simd

import (
	"golang.org/x/sys/cpu"

	"github.com/starkgpu/starkgpu/internal/algebra"
)

// supported takes an entry for AVX-512 and one for AVX2, and returns those that this machine runs.
// GODEBUG=cpu.avx512f=off or cpu.avx2=off makes package cpu leave a set out.
func supported[T any](sets []T) []T {
	switch {
	case !cpu.X86.HasAVX2:
		return nil
	case !cpu.X86.HasAVX512F:
		return sets[1:]
	}
	return sets
}

// LoopsOf returns a field's loops in each instruction set that this machine has, the widest first.
func LoopsOf(f *algebra.Prime) []Loops {
	if f.Words == 2 {
		return supported([]Loops{
			{"AVX512", 16, addGoldilocksAVX512, subGoldilocksAVX512, mulGoldilocksAVX512, scaleGoldilocksAVX512, addScaledGoldilocksAVX512, dotGoldilocksAVX512,
				Butterflies{splitLongGoldilocksAVX512, splitShortGoldilocksAVX512}, Butterflies{mergeLongGoldilocksAVX512, mergeShortGoldilocksAVX512}, addAndSubGoldilocksAVX512, binomialGoldilocksAVX512},
			{"AVX2", 8, addGoldilocksAVX2, subGoldilocksAVX2, mulGoldilocksAVX2, scaleGoldilocksAVX2, addScaledGoldilocksAVX2, dotGoldilocksAVX2,
				Butterflies{splitLongGoldilocksAVX2, splitShortGoldilocksAVX2}, Butterflies{mergeLongGoldilocksAVX2, mergeShortGoldilocksAVX2}, addAndSubGoldilocksAVX2, binomialGoldilocksAVX2},
		})
	}
	return supported([]Loops{
		{"AVX512", 16, addMonty31AVX512, subMonty31AVX512, mulMonty31AVX512, scaleMonty31AVX512, addScaledMonty31AVX512, dotMonty31AVX512,
			Butterflies{splitLongMonty31AVX512, splitShortMonty31AVX512}, Butterflies{mergeLongMonty31AVX512, mergeShortMonty31AVX512}, addAndSubMonty31AVX512, binomialMonty31AVX512},
		{"AVX2", 8, addMonty31AVX2, subMonty31AVX2, mulMonty31AVX2, scaleMonty31AVX2, addScaledMonty31AVX2, dotMonty31AVX2,
			Butterflies{splitLongMonty31AVX2, splitShortMonty31AVX2}, Butterflies{mergeLongMonty31AVX2, mergeShortMonty31AVX2}, addAndSubMonty31AVX2, binomialMonty31AVX2},
	})
}

// AllHashes returns the hashes in each instruction set that this machine has, the widest first.
func AllHashes() []Hashes {
	return supported([]Hashes{
		{"AVX512", 16, poseidon2Degree3Monty31AVX512, poseidon2Degree7Monty31AVX512, poseidon2Degree7GoldilocksAVX512, keccakAVX512},
		{"AVX2", 8, poseidon2Degree3Monty31AVX2, poseidon2Degree7Monty31AVX2, poseidon2Degree7GoldilocksAVX2, keccakAVX2},
	})
}
