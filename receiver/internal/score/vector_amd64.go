//go:build !purego

package score

import "golang.org/x/sys/cpu"

const (
	vectorName = "AVX2"
	lanes      = 8
)

func hasVector() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }
