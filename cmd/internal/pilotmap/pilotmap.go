// Package pilotmap reads lists of the pilots' positions in a frame.
package pilotmap

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	mapSyntax = regexp.MustCompile(`^[\d\s,/-]+$`)
	itemParts = regexp.MustCompile(`^(\d{1,15})(?:-(\d{1,15})(?:/(\d{1,15}))?)?$`)
)

// LimitError says that a frame has more than so many pilots.
type LimitError int

func (e LimitError) Error() string {
	return fmt.Sprintf("a frame has over %d pilots, which is the limit", int(e))
}

// IsList reports whether s is meant for Parse, rather than as a file's name.
func IsList(s string) bool { return mapSyntax.MatchString(s) }

// Parse returns the positions in a list such as "0-15,40,100-900/50": single
// positions, ranges with both ends, and ranges with a step. There may be at most limit.
func Parse(s string, limit int) ([]int64, error) {
	var positions []int64
	for item := range strings.SplitSeq(s, ",") {
		parts := itemParts.FindStringSubmatch(strings.TrimSpace(item))
		if parts == nil {
			return nil, fmt.Errorf("%q is not POSITION, FIRST-LAST or FIRST-LAST/STEP", item)
		}
		first := parseOr(parts[1], 0)
		last, step := parseOr(parts[2], first), parseOr(parts[3], 1)
		if last < first || step == 0 {
			return nil, fmt.Errorf("%q holds no positions", item)
		}
		if int64(len(positions))+(last-first)/step >= int64(limit) {
			return nil, LimitError(limit)
		}
		for p := first; p <= last; p += step {
			positions = append(positions, p)
		}
	}
	return positions, nil
}

func parseOr(digits string, absent int64) int64 {
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return n
	}
	return absent
}
