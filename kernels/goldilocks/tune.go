package goldilocks

// Tune holds the variants under measurement.
var Tune = map[string]int{}

func tune(name string, standard int) int {
	if v, ok := Tune[name]; ok {
		return v
	}
	return standard
}

// Forget drops the plans.
func Forget() { plans.of = nil }
