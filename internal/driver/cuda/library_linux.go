//go:build !nocuda && (amd64 || arm64) && !android

package cuda

import "github.com/ebitengine/purego"

const installHint = "install NVIDIA's driver (under WSL, on Windows; in a container, pass the card in)"

// loadLibrary returns a function that looks up the driver's symbols.
func loadLibrary() (func(symbol string) (uintptr, error), error) {
	const mode = purego.RTLD_NOW | purego.RTLD_LOCAL
	library, err := purego.Dlopen("libcuda.so.1", mode)
	if err != nil {
		// WSL keeps the Windows driver's library here, not always on the search path.
		var wslErr error
		if library, wslErr = purego.Dlopen("/usr/lib/wsl/lib/libcuda.so.1", mode); wslErr != nil {
			return nil, err
		}
	}
	return func(symbol string) (uintptr, error) { return purego.Dlsym(library, symbol) }, nil
}
