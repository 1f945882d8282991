//go:build !purego

package trellis

import "golang.org/x/sys/cpu"

const lanes = 8

func hasVector() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }
