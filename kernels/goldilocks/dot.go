package goldilocks

import "github.com/starkgpu/starkgpu/internal/ir"

// addProducts returns sum + x[0] y[0] + x[1] y[1] + ... The y may be of the base field.
func (f Field) addProducts(sum Value, x, y []Value) Value {
	if len(y[0]) > 1 || !f.Base.B.Target.WideMultiply {
		for i := range x {
			sum = f.Add(sum, f.Mul(x[i], y[i]))
		}
		return sum
	}
	z := f.Zero()
	for k := range z {
		// The integer products are summed, and reduced once. sum enters times 2^64, which the reduction takes off.
		wide := [5]ir.Word{2: sum[k].Lo, 3: sum[k].Hi}
		for i := range x {
			product, carry := f.Base.WideProduct(x[i][k], y[i][0]), ir.Carry{}
			for w := range product {
				wide[w], carry = f.Base.B.AddCarry(wide[w], product[w], carry)
			}
			wide[4], _ = f.Base.B.AddCarry(wide[4], ir.Word{}, carry)
		}
		z[k] = f.Base.reduceSum(wide)
	}
	return z
}

// reduceSum returns w / 2^64 mod p, for any five words.
func (f Base) reduceSum(w [5]ir.Word) Elem {
	// Montgomery's reduction of any four words is below 2^64, and so below 2p.
	low := f.Sub(f.Montgomery([4]ir.Word(w[:4])), modulus)
	// w[4] 2^64 = w[4] 2^32 - w[4]
	return f.Add(low, f.Sub(Elem{Hi: w[4]}, Elem{Lo: w[4]}))
}
