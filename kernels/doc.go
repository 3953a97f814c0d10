// Package kernels and its subpackages hold all device code and the plans that
// launch it. They are not offered to importers: their entry points take
// internal types, and change without notice.
//
// This package has what no one arithmetic owns: the walk over a matrix, copies,
// bit reversal and batch inversion.
package kernels
