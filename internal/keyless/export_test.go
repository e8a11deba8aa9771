package keyless

import "time"

func init() { firstWait = time.Millisecond }
