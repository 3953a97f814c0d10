// Package poly is arithmetic on polynomials over the Goldilocks field and its extensions.
//
// Each column of a buffer is a polynomial, of any length, with its lowest
// coefficient first. One of no coefficients is zero. Where a function has the
// type parameters K and T, T is K or [field.Element].
package poly
