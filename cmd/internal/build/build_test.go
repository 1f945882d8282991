package build

import (
	"runtime/debug"
	"strings"
	"testing"
)

func TestDescribePrefersTheStampThenTheModuleVersion(t *testing.T) {
	for _, c := range []struct{ stamped, module, want string }{
		{"v1.0.0-3-gabcdef0", "v1.0.0", "v1.0.0-3-gabcdef0 (go"},
		{"", "v1.0.0", "v1.0.0 (go"},
		{"", "(devel)", "development build (go"},
		{"", "", "development build (go"},
	} {
		got := describe(c.stamped, &debug.BuildInfo{
			Main:     debug.Module{Version: c.module},
			Settings: []debug.BuildSetting{{Key: "GOARM", Value: "6"}},
		})
		if !strings.HasPrefix(got, c.want) || !strings.HasSuffix(got, ", GOARM=6)") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
