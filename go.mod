module github.com/starkgpu/starkgpu

go 1.26.8

require (
	filippo.io/edwards25519 v1.2.0
	github.com/cogentcore/webgpu v0.23.0
	github.com/consensys/gnark-crypto v0.22.0
	github.com/ebitengine/purego v0.11.3
	golang.org/x/crypto v0.62.0
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	golang.org/x/term v0.49.0
	golang.org/x/text v0.45.0
)

require github.com/bits-and-blooms/bitset v1.25.0 // indirect
