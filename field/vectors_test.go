package field_test

import (
	"encoding/json"
	"testing"

	"github.com/consensys/gnark-crypto/field/goldilocks"

	"github.com/starkgpu/starkgpu/device"
	"github.com/starkgpu/starkgpu/field"
	dt "github.com/starkgpu/starkgpu/internal/devicetest"
	"github.com/starkgpu/starkgpu/internal/devicetest/model"
	"github.com/starkgpu/starkgpu/internal/devicetest/vectors"
)

func TestPublishedExtensionVectors(t *testing.T) {
	type cases []struct {
		Modulus string
		Cases   []struct {
			A, B, Product []base
			Frobenius     []base `json:"a_to_the_p"`
		}
	}
	var file struct {
		Mul, Frobenius cases
		Square         []struct{ A, Square []base }
	}
	dt.Must(t, json.Unmarshal(vectors.Read(t, "goldilocks/extension.json"), &file))
	var products [][3][]base
	for _, set := range file.Mul {
		for _, c := range set.Cases {
			if set.Modulus == "x^3-x-1" {
				products = append(products, [3][]base{c.A, c.B, c.Product})
			}
		}
	}
	if len(products) == 0 || len(file.Square) == 0 || len(file.Frobenius) == 0 {
		t.Fatal("the file lacks a kind of vector")
	}

	dt.Each(t, func(t *testing.T, d *device.Device) {
		for _, c := range products {
			checkProduct[e3](t, d, c[0], c[1], c[2])
		}
		for _, c := range file.Square {
			checkProduct[e2](t, d, c.A, c.A, c.Square)
		}
		for _, c := range file.Frobenius[0].Cases {
			x, power := dt.Upload(t, d, []e3{model.FromTerms[e3](c.A...)}), dt.Upload(t, d, []e3{model.One[e3]()})
			for bit := 63; bit >= 0; bit-- {
				if dt.Must(t, field.Mul(power, power, power)); goldilocks.Modulus().Bit(bit) == 1 {
					dt.Must(t, field.Mul(power, power, x))
				}
			}
			dt.Holds(t, "a power of p", power, []e3{model.FromTerms[e3](c.Frobenius...)})
		}
	})
}

// checkProduct checks a * b = product, and product / b = a.
func checkProduct[K field.Value](t *testing.T, d *device.Device, a, b, product []base) {
	t.Helper()
	column := func(terms []base) []K { return []K{model.FromTerms[K](terms...)} }
	x, y := dt.Upload(t, d, column(a)), dt.Upload(t, d, column(b))
	dt.Must(t, field.Mul(x, x, y))
	dt.Holds(t, "a product", x, column(product))
	dt.Must(t, field.BatchInvert(y, y))
	dt.Must(t, field.Mul(x, x, y))
	dt.Holds(t, "a quotient", x, column(a))
}
