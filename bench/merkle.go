package main

import (
	"fmt"

	"github.com/starkgpu/starkgpu/buffer"
	"github.com/starkgpu/starkgpu/field"
	"github.com/starkgpu/starkgpu/merkle"
)

func merkleBenchmarks(s *session) []benchmark {
	const cols = 64
	rows := func(group string, h merkle.Hash, logN int) benchmark {
		return benchmark{name: fmt.Sprintf("%sHashRows/%v/%dx2^%d", group, h, cols, logN), setUp: func() work { return s.hashRows(h, 1<<logN, cols) }}
	}
	commit := func(h merkle.Hash, logN int) benchmark {
		return benchmark{name: fmt.Sprintf("Hashes/Commit/%v/%dx2^%d", h, cols, logN), setUp: func() work { return s.commit(h, 1<<logN, cols) }}
	}
	list := []benchmark{rows("", merkle.HorizenWidth12, s.log(23))}
	for h := merkle.Plonky3Width8; h <= merkle.Keccak256; h++ {
		list = append(list, rows("Hashes/", h, s.log(20)))
	}
	return append(list, commit(merkle.Plonky3Width12, s.log(20)))
}

// sampledRows is how many rows a check hashes again on the host.
const sampledRows = 1 << 10

// sampleRows returns rows from all over a matrix, the last among them, and their numbers.
func (s *session) sampleRows(columns [][]field.Element) (indices []int, rows [][]field.Element) {
	n := len(columns[0])
	indices = []int{n - 1}
	for _, random := range s.random(sampledRows - 1) {
		indices = append(indices, int(random[0]%uint64(n)))
	}
	for _, index := range indices {
		row := make([]field.Element, len(columns))
		for col := range row {
			row[col] = columns[col][index]
		}
		rows = append(rows, row)
	}
	return indices, rows
}

// hashMultiplications counts those of Poseidon2's S-boxes, and of a diagonal that has full-size entries.
func hashMultiplications(h merkle.Hash, cols int) int {
	if h == merkle.Keccak256 {
		return 0
	}
	each := 4 * (8*h.Width() + 22)
	if h >= merkle.HorizenWidth8 {
		each += 22 * h.Width()
	}
	return (cols + h.Rate() - 1) / h.Rate() * each
}

func (s *session) hashRows(h merkle.Hash, n, cols int) work {
	dst := newBuffer[merkle.Digest](s, n, 1)
	columns, src := s.randomMatrix(n, cols)
	return work{
		run:   func() error { return merkle.HashRows(dst, merkle.Config{Hash: h}, src) },
		check: func() error { return s.checkDigests(h, dst, columns) },
		bytes: n * (8*cols + len(merkle.Digest{})), multiplications: n * hashMultiplications(h, cols),
	}
}

// checkDigests takes the digests for a cap at the level of the leaves.
func (s *session) checkDigests(h merkle.Hash, digests *buffer.Buffer[merkle.Digest], columns [][]field.Element) error {
	c := merkle.Commitment{Hash: h, Leaves: digests.Rows(), LeafSize: len(columns), Cap: readColumn(s, digests, 0)}
	indices, rows := s.sampleRows(columns)
	for i, index := range indices {
		if err := c.Verify(index, merkle.Opening{Values: rows[i]}); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) commit(h merkle.Hash, n, cols int) work {
	columns, src := s.randomMatrix(n, cols)
	return work{
		run: func() error {
			tree, err := merkle.Commit(merkle.Config{Hash: h}, src)
			must(err)
			return tree.Close()
		},
		check: func() error {
			tree, err := merkle.Commit(merkle.Config{Hash: h}, src)
			must(err)
			defer tree.Close()
			c, err := tree.Commitment(s.ctx)
			must(err)
			indices, rows := s.sampleRows(columns)
			openings, err := tree.Open(s.ctx, indices...)
			must(err)
			for i, o := range openings {
				must(differ(o.Values, rows[i]))
				must(c.Verify(indices[i], o))
			}
			return nil
		},
	}
}
