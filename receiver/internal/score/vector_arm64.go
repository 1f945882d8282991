//go:build !purego

package score

import "golang.org/x/sys/cpu"

const (
	vectorName = "NEON"
	lanes      = 4
)

func hasVector() bool { return cpu.ARM64.HasASIMD }
