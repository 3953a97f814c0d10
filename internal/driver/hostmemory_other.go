//go:build !linux && !darwin && !windows

package driver

func physicalMemory() int64 { return assumedMemory }
