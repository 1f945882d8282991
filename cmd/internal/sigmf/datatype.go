package sigmf

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/marginrx/marginrx/cmd/internal/scalar"
)

var datatype = regexp.MustCompile(`^([cr])(f32|f64|[iu](?:8|16|32))(_le|_be)?$`)

// ParseDatatype returns the layout of one channel of a datatype such as "ci16_le".
func ParseDatatype(name string) (scalar.Stream, error) {
	parts := datatype.FindStringSubmatch(name)
	if parts == nil {
		return scalar.Stream{}, fmt.Errorf("core:datatype %.40q is not a SigMF datatype such as cf32_le or ci16_le", name)
	}
	bits, _ := strconv.Atoi(parts[2][1:]) // the pattern admits only digits
	s := scalar.Stream{Width: 1}
	s.Type = scalar.Type{Kind: scalar.Kind(parts[2][0]), Size: bits / 8, BigEndian: parts[3] == "_be", Scaled: true}
	if parts[1] == "c" {
		s.Width, s.Complex = 2, true
	}
	return s, nil
}
