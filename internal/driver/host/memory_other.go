//go:build !linux && !darwin && !windows

package host

func physicalMemory() int64 { return assumedMemory }
