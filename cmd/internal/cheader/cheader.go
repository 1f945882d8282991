// Package cheader writes a trained model as one C99 header that decodes with no
// heap, no libc and no Go.
package cheader

import (
	"bytes"
	"embed"
	"fmt"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/marginrx/marginrx/receiver"
)

//go:embed *.tmpl
var templates embed.FS

var identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

// CheckName reports whether name can start the header's identifiers.
func CheckName(name string) error {
	if !identifier.MatchString(name) {
		return fmt.Errorf("%q is not a C identifier: use a letter, then letters, digits or underscores", name)
	}
	return nil
}

// Render returns the header for a receiver's model and its mixture, which may be nil.
// Every identifier in it starts with name.
func Render(model *receiver.Model, mixture *receiver.Mixture, name string) ([]byte, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	symbols := len(model.Means) / (model.Dim * (model.Before + model.After + 1))
	fields := map[string]any{"name": name, "NAME": strings.ToUpper(name), "model": model, "symbols": symbols}
	if bits.OnesCount(uint(symbols)) == 1 {
		fields["bits"] = bits.TrailingZeros(uint(symbols))
	}
	var err error
	if mixture == nil {
		fields["table"], err = newTable(model)
	} else {
		fields["mixture"], err = newMixtureTable(model, mixture)
	}
	if err != nil {
		return nil, err
	}
	var header bytes.Buffer
	err = template.Must(template.New("").Funcs(template.FuncMap{"float": literal, "floats": literals}).ParseFS(templates, "*.tmpl")).
		ExecuteTemplate(&header, "header.tmpl", fields)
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
