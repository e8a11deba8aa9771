//go:build !linux

package memory

func systemLimits() []limit { return nil }
