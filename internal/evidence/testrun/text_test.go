package testrun

import (
	"testing"
	"time"
)

func TestSeconds(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"": 0, ".": 0, "0": 0, "-1": 0, "1.2.3": 0, "NaN": 0, "1000000000": 0,
		"12": 12 * time.Second, "12.": 12 * time.Second, "999999999": 999999999 * time.Second,
		".5": 500 * time.Millisecond, "0.013": 13 * time.Millisecond, "0.0000001": 100, "0.000000012": 12,
		"1,5": 1500 * time.Millisecond, "1,200.5": 1200500 * time.Millisecond, "2s": 2 * time.Second, "1e-3": time.Millisecond,
	} {
		if got := Seconds([]byte(text)); got != want {
			t.Errorf("%q is %v, want %v", text, got, want)
		}
	}
}
