package arith

import "github.com/starkgpu/starkgpu/internal/fault"

// The checks of arguments that field and poly share. Each returns nil or an ErrInvalid.

var names = [...]string{1: "Element", 2: "E2", 3: "E3"}

// CheckType checks that T, the type of the argument called name, is K or the base field.
func CheckType[K, T Value](op, name string) error {
	switch k, t := Degree[K](), Degree[T](); {
	case t == k, t == 1:
		return nil
	case k == 1:
		return fault.Invalid(op, "%s holds %s, want dst's Element", name, names[t])
	default:
		return fault.Invalid(op, "%s holds %s, want dst's %s or Element", name, names[t], names[k])
	}
}

// CheckReduced checks that every stored word of the argument called name is below p.
func CheckReduced[K Value](op, name string, values ...K) error {
	const p = 1<<64 - 1<<32 + 1
	for i := range values {
		for _, term := range Terms(&values[i]) {
			if term[0] >= p {
				return fault.Invalid(op, "%s holds the word %#x, want one below p; make elements with field.NewElement", name, term[0])
			}
		}
	}
	return nil
}
