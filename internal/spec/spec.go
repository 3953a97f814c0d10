// Package spec holds the plain descriptions of work that the public packages
// hand to both the kernels and the CPU back end.
package spec

// Operator is a pointwise operation of two operands.
type Operator uint8

// The operators.
const (
	Add Operator = iota
	Sub
	Mul
)
