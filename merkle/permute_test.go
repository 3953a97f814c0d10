package merkle_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/internal/devicetest/model"
	"github.com/starkgpu/starkgpu/internal/devicetest/vectors"
	"github.com/starkgpu/starkgpu/internal/poseidon2"
	"github.com/starkgpu/starkgpu/internal/spec"
	"github.com/starkgpu/starkgpu/merkle"
)

func elements(values []uint64) (xs []field.Element) {
	for _, v := range values {
		xs = append(xs, field.NewElement(v))
	}
	return xs
}

func TestPublishedInstances(t *testing.T) {
	var file struct {
		Instances []struct {
			Name     string
			Width    int
			Diagonal []field.Element   `json:"diagonal_minus_one"`
			Initial  [][]field.Element `json:"initial_round_constants"`
			Partial  []field.Element   `json:"partial_round_constants"`
			Final    [][]field.Element `json:"final_round_constants"`
			Cases    []struct{ Input, Output []field.Element }
		}
	}
	dt.Must(t, json.Unmarshal(vectors.Read(t, "goldilocks/poseidon2.json"), &file))
	checked := 0
	for _, want := range file.Instances {
		for _, h := range allHashes {
			if !strings.EqualFold(h.String(), fmt.Sprint(want.Name, "Width", want.Width)) {
				continue
			}
			derived := poseidon2.For(spec.Hash(h))
			if !slices.Equal(elements(derived.Constants), append(slices.Concat(append(want.Initial, want.Final...)...), want.Partial...)) {
				t.Errorf("%v: the round constants are not the published ones", h)
			}
			if !slices.Equal(elements(derived.Diagonal), want.Diagonal) {
				t.Errorf("%v: the diagonal is not the published one", h)
			}
			for _, c := range want.Cases {
				if got := permuted(h, c.Input); !slices.Equal(got, c.Output) {
					t.Errorf("%v of %v is %v, want %v", h, c.Input, got, c.Output)
				}
				checked++
			}
		}
	}
	if checked < 7 {
		t.Errorf("%d known answers were checked, want at least 7", checked)
	}
}

// HorizenLabs publishes constants for width 16 but no answer. This one was
// computed from those constants with big integers.
func TestHorizenWidth16(t *testing.T) {
	got := permuted(merkle.HorizenWidth16, elements([]uint64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}))
	if want := elements([]uint64{9639188652563994454, 12273372933164734616, 2905147255612444119, 17581461329934617288}); !slices.Equal(got[:4], want) {
		t.Errorf("the permutation starts %v, want %v", got[:4], want)
	}
}

// textbookPermutation multiplies by whole matrices, in gnark-crypto's field.
func textbookPermutation(in *poseidon2.Instance, x []field.Element) []field.Element {
	multiply := func(entry func(i, j int) uint64) {
		y := make([]field.Element, len(x))
		for i := range x {
			for j := range x {
				y[i] = model.Add(y[i], model.Mul(field.NewElement(entry(i, j)), x[j]))
			}
		}
		x = y
	}
	m4 := [4][4]uint64{{2, 3, 1, 1}, {1, 2, 3, 1}, {1, 1, 2, 3}, {3, 1, 1, 2}}
	if in.Horizen() {
		m4 = [4][4]uint64{{5, 7, 1, 3}, {4, 6, 1, 1}, {1, 3, 5, 7}, {1, 1, 4, 6}}
	}
	external := func(i, j int) uint64 {
		if i/4 == j/4 {
			return 2 * m4[i%4][j%4]
		}
		return m4[i%4][j%4]
	}
	internal := func(i, j int) uint64 {
		if i == j {
			return in.Diagonal[i] + 1
		}
		return 1
	}
	round := func(constants []uint64, matrix func(i, j int) uint64) {
		for i, c := range constants {
			x[i] = spec.Pow(model.Add(x[i], field.NewElement(c)), 7)
		}
		multiply(matrix)
	}
	multiply(external)
	for r := range 8 {
		for i := 0; r == 4 && i < 22; i++ {
			round(in.Constants[8*len(x)+i:][:1], internal)
		}
		round(in.Constants[r*len(x):][:len(x)], external)
	}
	return x
}

func TestPermuteAtBoundaries(t *testing.T) {
	r := dt.Rand(t)
	for _, h := range allHashes[:6] {
		for range 30 {
			state := dt.Random[field.Element](r, h.Width())
			if got, want := permuted(h, state), textbookPermutation(poseidon2.For(spec.Hash(h)), state); !slices.Equal(got, want) {
				t.Fatalf("%v of %v is %v, want %v", h, state, got, want)
			}
		}
	}
}

func BenchmarkPermute(b *testing.B) {
	state := make([]field.Element, 12)
	for b.Loop() {
		dt.Must(b, merkle.HorizenWidth12.Permute(state))
	}
}
