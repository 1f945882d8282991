// Package input reads what a receiver is given: samples, the symbols that were
// sent, and codebooks. Streams of any length are read in constant memory, from a
// file or a pipe, and errors name the file.
package input

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/scalar"
	"github.com/marginrx/marginrx/cmd/internal/sigmf"
)

// A format is a kind of file. Its names are also its extensions.
type format struct {
	names []string
	// datatype is a raw format's layout, in SigMF's notation.
	datatype string
}

const (
	formatWAV     = "wav"
	formatNPY     = "npy"
	formatText    = "text"
	formatPair    = "sigmf-meta"
	formatArchive = "sigmf"
	formatU8      = "u8"
	formatU16     = "u16"
)

// commonFormats lists the raw formats that radios most often write. Where a user's
// file would fit several, the earlier is the likelier. The number in Universal Radio
// Hacker's names, such as complex16s, is the bits in an I,Q pair.
func commonFormats() []format {
	return []format{
		{[]string{"cf32", "fc32", "cfile", "complex", "complex64"}, "cf32_le"},
		{[]string{"cf64", "fc64", "complex128"}, "cf64_le"},
		{[]string{"cs16", "sc16", "ci16", "c16", "complex32s"}, "ci16_le"},
		{[]string{"cs8", "sc8", "ci8", "c8", "complex16s"}, "ci8"},
		{[]string{"cu8", "uc8", "complex16u"}, "cu8"},
	}
}

// sampleFormats lists the formats of samples.
func sampleFormats() []format {
	return append(commonFormats(), []format{
		{[]string{"cs32", "sc32", "ci32", "c32"}, "ci32_le"},
		{[]string{"cu16", "complex32u"}, "cu16_le"},
		{[]string{"f32", "float32"}, "rf32_le"},
		{[]string{"f64", "float64"}, "rf64_le"},
		{[]string{"s16", "i16"}, "ri16_le"},
		{[]string{"s8", "i8"}, "ri8"},
		{[]string{formatU8}, "ru8"},
		{names: []string{formatWAV, "wave", "rf64", "w16"}},
		{names: []string{formatNPY}},
		{names: []string{formatText, "txt", "csv", "tsv"}},
		{names: []string{formatArchive}},
		{names: []string{formatPair, "sigmf-data"}},
	}...)
}

// sentFormats adds raw symbols to the formats of points.
func sentFormats() []format {
	points := slices.DeleteFunc(sampleFormats(), format.holdsSymbols)
	return append([]format{{[]string{formatU8}, "ru8"}, {[]string{formatU16}, "ru16_le"}}, points...)
}

func (f format) name() string { return f.names[0] }

// holdsSymbols reports whether a file of what was sent holds symbols in this format.
func (f format) holdsSymbols() bool { return f.name() == formatU8 || f.name() == formatU16 }

// layout describes a raw format's numbers.
func (f format) layout() (scalar.Stream, error) { return sigmf.ParseDatatype(f.datatype) }

// formatInName returns the name of the format that a file's name gives.
func formatInName(path string) string {
	if strings.HasSuffix(strings.ToLower(path), "_fc.raw") { // gqrx's "float complex"
		return "cf32"
	}
	return strings.TrimPrefix(filepath.Ext(path), ".")
}

// lookup finds a format by name. Any SigMF datatype also names a raw format.
func lookup(formats []format, name string) (format, bool) {
	name = strings.ToLower(name)
	for _, f := range formats {
		if slices.Contains(f.names, name) {
			return f, true
		}
	}
	_, err := sigmf.ParseDatatype(name)
	return format{[]string{name}, name}, err == nil
}

func listNames(formats []format) string {
	var names []string
	for _, f := range formats {
		if f.name() != formatPair {
			names = append(names, f.name())
		}
	}
	return strings.Join(names, ", ")
}

// SampleFormats lists the main names of the sample formats, for help text.
func SampleFormats() string { return listNames(sampleFormats()) }

// CheckSampleFormat returns an error unless name is a format of samples.
func CheckSampleFormat(name string) error { return checkFormat(sampleFormats(), name) }

// CheckSentFormat returns an error unless name is a format of sent symbols or points.
func CheckSentFormat(name string) error { return checkFormat(sentFormats(), name) }

func checkFormat(formats []format, name string) error {
	if _, ok := lookup(formats, name); !ok {
		return fmt.Errorf("choose from %s, or a SigMF datatype such as ci16_be", listNames(formats))
	}
	return nil
}
