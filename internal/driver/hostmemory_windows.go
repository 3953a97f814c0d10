package driver

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func physicalMemory() int64 {
	var kibibytes uint64
	query := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&kibibytes))); ok == 0 {
		return assumedMemory
	}
	return int64(kibibytes) << 10
}
