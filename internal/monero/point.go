package monero

import (
	"sync"

	"filippo.io/edwards25519"
	"filippo.io/edwards25519/field"
)

// MontgomeryA is the coefficient in v² = u³ + A·u² + u, the curve's Montgomery form.
const MontgomeryA = 486662

// Identity is the encoding of the neutral point.
var Identity = Key{1}

// H returns the generator that commitments multiply by the amount. It must not be modified.
var H = sync.OnceValue(func() *edwards25519.Point {
	digest := Keccak(edwards25519.NewGeneratorPoint().Bytes())
	p := must(new(edwards25519.Point).SetBytes(digest[:]))
	return p.MultByCofactor(p)
})

// T returns the second generator of Carrot's keys. It must not be modified.
var T = sync.OnceValue(func() *edwards25519.Point {
	seed := Keccak([]byte("Monero Generator T"))
	return HashToPointUnbiased(&seed)
})

// Encode returns the 32 bytes of p.
func Encode(p *edwards25519.Point) Key { return Key(p.Bytes()) }

// Decode reads a point as the reference wallet does. It accepts any order, and refuses
// y ≥ p, a y with no x, and x = 0 with the sign bit set. A refused key gives the identity.
func Decode(key *Key) (p *edwards25519.Point, ok bool) {
	p, err := new(edwards25519.Point).SetBytes(key[:])
	if err == nil {
		x, y, _, _ := p.ExtendedCoordinates() // Z = 1
		canonical := Key(y.Bytes())
		canonical[31] |= byte(x.IsNegative()) << 7
		if canonical == *key {
			return p, true
		}
	}
	return edwards25519.NewIdentityPoint(), false
}

// Commit returns the encoding of mask·G + amount·H, in constant time.
func Commit(mask *edwards25519.Scalar, amount uint64) Key {
	sum, withH := edwards25519.NewIdentityPoint(), new(edwards25519.Point)
	for bit := 63; bit >= 0; bit-- {
		sum.Double(sum)
		sum.Select(withH.Add(sum, H()), sum, int(amount>>bit&1))
	}
	return Encode(sum.Add(sum, new(edwards25519.Point).ScalarBaseMult(mask)))
}

// HashToPoint returns 8·Elligator(K(x)), the biased hash of key images and CLSAG.
func HashToPoint(x *Key) *edwards25519.Point {
	digest := Keccak(x[:])
	p := Elligator(&digest)
	return p.MultByCofactor(p)
}

// HashToPointUnbiased returns 8 times the sum of Elligator on both halves of BLAKE2b-512(x).
func HashToPointUnbiased(x *Key) *edwards25519.Point {
	digest := Blake2b(64, nil, x[:])
	p := Elligator((*Key)(digest[:32]))
	return p.MultByCofactor(p.Add(p, Elligator((*Key)(digest[32:]))))
}

// Elligator maps all 256 bits of its input, r, to the curve. With w = 1 + 2r² and
// t = A(A + 2)·w / (w² − 2A²r²), the point has y = (n − w)/(n + w), where
//
//	n = −A     and x is the odd root of t,      if t is a square;
//	n = −2Ar²  and x is the even root of 2r²t,  if not.
func Elligator(input *Key) *edwards25519.Point {
	var wide [64]byte
	copy(wide[:], input[:])
	r := must(new(field.Element).SetWideBytes(wide[:]))

	var twoR2, w, numerator, denominator, n, other field.Element
	twoR2.Square(r).Add(&twoR2, &twoR2)
	w.One().Add(&w, &twoR2)
	numerator.Mult32(&w, MontgomeryA).Mult32(&numerator, MontgomeryA+2)
	other.Mult32(&twoR2, MontgomeryA).Mult32(&other, MontgomeryA)
	denominator.Square(&w).Subtract(&denominator, &other)

	// Where t is no square the root is that of i·t, and (r·(1 − i))² = 2r²/i.
	x, isSquare := new(field.Element).SqrtRatio(&numerator, &denominator)
	other.One().Subtract(&other, SqrtMinusOne()).Multiply(&other, r).Multiply(&other, x).Absolute(&other)
	x.Select(x.Negate(x), &other, isSquare)
	n.Select(n.One(), &twoR2, isSquare).Mult32(&n, MontgomeryA).Negate(&n)

	var bigX, bigY, bigZ, bigT field.Element
	bigY.Subtract(&n, &w)
	bigZ.Add(&n, &w)
	return must(new(edwards25519.Point).SetExtendedCoordinates(bigX.Multiply(x, &bigZ), &bigY, &bigZ, bigT.Multiply(x, &bigY)))
}

// SqrtMinusOne returns i, the even square root of −1. It must not be modified.
var SqrtMinusOne = sync.OnceValue(func() *field.Element {
	one := new(field.Element).One()
	i, _ := new(field.Element).SqrtRatio(new(field.Element).Negate(one), one)
	return i
})

// Ladder returns u(k·P) = x/z for the point or twist point P with the given u. It reads bits
// 254 to 0 of k, in constant time, with no clamping. At infinity z is zero.
func Ladder(k, uBytes *Key) (x, z field.Element) {
	u := must(new(field.Element).SetBytes(uBytes[:]))
	var nextX, nextZ, sum, difference, nextSum, nextDifference, e field.Element
	x.One()
	nextX.Set(u)
	nextZ.One()
	swapped := 0
	for i := 254; i >= 0; i-- {
		bit := int(k[i/8] >> (i % 8) & 1)
		x.Swap(&nextX, swapped^bit)
		z.Swap(&nextZ, swapped^bit)
		swapped = bit

		sum.Add(&x, &z)
		difference.Subtract(&x, &z)
		nextSum.Add(&nextX, &nextZ).Multiply(&nextSum, &difference)
		nextDifference.Subtract(&nextX, &nextZ).Multiply(&nextDifference, &sum)
		nextX.Add(&nextDifference, &nextSum).Square(&nextX)
		nextZ.Subtract(&nextDifference, &nextSum).Square(&nextZ).Multiply(&nextZ, u)

		x.Multiply(sum.Square(&sum), difference.Square(&difference))
		e.Subtract(&sum, &difference)
		z.Mult32(&e, (MontgomeryA-2)/4).Add(&z, &sum).Multiply(&z, &e)
	}
	x.Swap(&nextX, swapped)
	z.Swap(&nextZ, swapped)
	return x, z
}

// X25519 returns the encoding of [Ladder]'s result. Infinity gives zero.
func X25519(k, u *Key) Key {
	x, z := Ladder(k, u)
	return Key(x.Multiply(&x, z.Invert(&z)).Bytes())
}

// OneEighth returns 1/8 modulo ℓ. It must not be modified.
var OneEighth = sync.OnceValue(func() *edwards25519.Scalar {
	return edwards25519.NewScalar().Invert(Reduce([]byte{8}))
})
