//go:build !nocuda && (amd64 || arm64)

package cuda

import "golang.org/x/sys/windows"

// loadLibrary returns a function that looks up the driver's symbols.
func loadLibrary() (func(symbol string) (uintptr, error), error) {
	library, err := windows.LoadLibraryEx("nvcuda.dll", 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if err != nil {
		return nil, err
	}
	return func(symbol string) (uintptr, error) { return windows.GetProcAddress(library, symbol) }, nil
}
