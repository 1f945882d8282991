// Package cheader writes a trained model as one C99 header that decodes with no
// heap, no libc and no Go.
package cheader

import (
	"bytes"
	_ "embed" // for the template
	"fmt"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/marginrx/marginrx/receiver"
)

//go:embed header.tmpl
var headerTemplate string

var identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

// CheckName reports whether name can start the header's identifiers.
func CheckName(name string) error {
	if !identifier.MatchString(name) {
		return fmt.Errorf("%q is not a C identifier: use a letter, then letters, digits or underscores", name)
	}
	return nil
}

// Render returns the header for a model that a receiver filled. Every identifier in it starts with name.
func Render(model *receiver.Model, name string) ([]byte, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	t, err := newTable(model)
	if err != nil {
		return nil, err
	}
	symbolBits := 0
	if symbols := uint(len(t.Points)); bits.OnesCount(symbols) == 1 {
		symbolBits = bits.TrailingZeros(symbols)
	}
	var header bytes.Buffer
	err = template.Must(template.New("").Funcs(template.FuncMap{"float": literal, "floats": literals}).Parse(headerTemplate)).
		Execute(&header, map[string]any{
			"name": name, "NAME": strings.ToUpper(name), "model": model, "table": t, "bits": symbolBits,
		})
	return header.Bytes(), err
}

// literal spells a float so that C reads back the same one.
func literal(v float32) string { return strconv.FormatFloat(float64(v), 'e', -1, 32) + "f" }

func literals(values []float32) string {
	const perLine = 6
	var text strings.Builder
	for i, v := range values {
		switch {
		case i == 0:
		case i%perLine == 0:
			text.WriteString(",\n     ")
		default:
			text.WriteString(", ")
		}
		text.WriteString(literal(v))
	}
	return "{" + text.String() + "}"
}
