package files

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// withOldFile returns a Set in a new folder that holds the file "old".
func withOldFile(t *testing.T) *Set {
	t.Helper()
	t.Chdir(t.TempDir())
	check(os.WriteFile("old", []byte("before"), 0o640))
	set := NewSet(strings.NewReader(""), &bytes.Buffer{})
	t.Cleanup(set.Close)
	return set
}

func wantOld(t *testing.T, content string) {
	t.Helper()
	if got := string(must(os.ReadFile("old"))); got != content {
		t.Errorf("the file holds %q, want %q", got, content)
	}
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got the error %v, want one with %q", err, phrase)
	}
}

func TestOutputAppearsOnlyOnCommit(t *testing.T) {
	out := must(withOldFile(t).Create("old"))
	must(out.Write([]byte("after")))
	wantOld(t, "before")
	check(out.Commit())
	wantOld(t, "after")
	if mode := must(os.Stat("old")).Mode(); mode != 0o640 {
		t.Errorf("the mode became %v", mode)
	}
}

func TestAbandonedOutputLeavesNothing(t *testing.T) {
	set := withOldFile(t)
	must(must(set.Create("old")).Write([]byte("after")))
	must(set.Create("new"))
	must(set.CreateLive("live"))
	set.Close()
	wantOld(t, "before")
	if entries := must(os.ReadDir(".")); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestLiveOutputWaitsForItsFirstBytes(t *testing.T) {
	out := must(withOldFile(t).CreateLive("old"))
	wantOld(t, "before")
	must(out.Write([]byte("so far")))
	wantOld(t, "so far")
	check(out.Commit())
}

func TestLinkIsFollowed(t *testing.T) {
	set := withOldFile(t)
	check(os.Mkdir("folder", 0o755))
	check(os.Symlink("../old", "folder/link"))
	check(set.WriteFile("folder/link", []byte("after")))
	wantOld(t, "after")
}

func TestInputsAreNeverOverwritten(t *testing.T) {
	set := withOldFile(t)
	check(os.Symlink("old", "soft"))
	check(os.Link("old", "hard"))
	in := must(set.Open("old"))
	for _, path := range []string{"old", "./old", "soft", "hard"} {
		wantError(t, set.WriteFile(path, nil), "would overwrite old")
		_, err := set.CreateLive(path)
		wantError(t, err, "would overwrite old")
	}
	must(set.Update("old", in))

	set = NewSet(must(os.Open("old")), must(os.OpenFile("old", os.O_WRONLY|os.O_APPEND, 0)))
	must(set.Open(Standard))
	wantError(t, set.WriteFile("old", nil), "would overwrite standard input")
	wantError(t, set.WriteFile(Standard, nil), "would overwrite standard input")

	set = NewSet(nil, nil)
	must(set.CreateLive("old"))
	_, err := set.Open("hard")
	wantError(t, err, "would overwrite hard")
	wantOld(t, "before")
}

func TestClashesAndBadPaths(t *testing.T) {
	set := withOldFile(t)
	must(set.Create("new"))
	must(set.Create(Standard))
	check(os.Chmod("old", 0o444))
	for path, phrase := range map[string]string{
		"./new": "two outputs", Standard: "two outputs", "old": "read-only", ".": "directory", "": "empty", "no/such": "no/such: no such file",
	} {
		wantError(t, set.WriteFile(path, nil), phrase)
	}
	must(set.Open(Standard))
	for path, phrase := range map[string]string{Standard: "only one input", ".": "folder", "absent": "absent: no such file"} {
		_, err := set.Open(path)
		wantError(t, err, phrase)
	}
}

func TestFullDiskIsReported(t *testing.T) {
	if !Exists("/dev/full") {
		t.Skip("this system has no /dev/full")
	}
	if err := withOldFile(t).WriteFile("/dev/full", []byte("x")); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestWholeFileLimit(t *testing.T) {
	set := withOldFile(t)
	check(os.Truncate("old", MaxWhole))
	if n := len(must(set.ReadFile("old", "a model"))); n != MaxWhole {
		t.Errorf("read %d bytes", n)
	}
	check(os.Truncate("old", MaxWhole+1))
	for _, path := range []string{"old", "/dev/zero"} {
		_, err := set.ReadFile(path, "a model")
		wantError(t, err, "16 MiB, the limit for a model file")
	}
}
