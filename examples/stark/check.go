package main

// A failure ends a proof or its verification. It unwinds to the catch of the
// function that began it, so that the steps between can read like the protocol.
type failure struct{ err error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// catch is deferred, and turns a failure back into an error.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.err
	default:
		panic(r)
	}
}
