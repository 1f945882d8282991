//go:build !purego

package trellis

import "golang.org/x/sys/cpu"

const lanes = 4

func hasVector() bool { return cpu.ARM64.HasASIMD }
