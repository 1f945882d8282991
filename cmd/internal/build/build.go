// Package build says which build of marginrx is running.
package build

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by the Makefile, through the linker.
var version string

// Describe returns the version, the Go release and the target, as in
// "v1.2.0 (go1.26.0 linux/arm, GOARM=7)".
func Describe() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return describe(version, info)
}

func describe(stamped string, info *debug.BuildInfo) string {
	name := stamped
	if name == "" {
		name = info.Main.Version // what go install fetched, or go build found in git
	}
	if name == "" || name == "(devel)" {
		name = "development build"
	}
	target := runtime.GOOS + "/" + runtime.GOARCH
	for _, s := range info.Settings {
		if s.Key == "GOARM" || s.Key == "-tags" {
			target += ", " + s.Key + "=" + s.Value
		}
	}
	return fmt.Sprintf("%s (%s %s)", name, runtime.Version(), target)
}
