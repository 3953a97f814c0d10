package goldilocks

const (
	tuneResident  = 2
	tuneFull      = false
	tuneDirect    = 12
	tuneBackwards = true
)
