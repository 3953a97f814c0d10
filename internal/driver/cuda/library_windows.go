//go:build !nocuda && (amd64 || arm64)

package cuda

import (
	"fmt"

	"golang.org/x/sys/windows"
)

const installHint = "install NVIDIA's display driver"

// loadLibrary returns a function that looks up the driver's symbols. It searches only
// System32, where the driver puts its library, so that none in the working folder is loaded.
func loadLibrary() (func(symbol string) (uintptr, error), error) {
	library, err := windows.LoadLibraryEx("nvcuda.dll", 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if err != nil {
		return nil, fmt.Errorf("nvcuda.dll: %w", err)
	}
	return func(symbol string) (uintptr, error) { return windows.GetProcAddress(library, symbol) }, nil
}
