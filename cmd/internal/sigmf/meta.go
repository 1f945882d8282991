// Package sigmf reads and writes recordings in the Signal Metadata Format, version 1.
package sigmf

import (
	"bytes"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/scalar"
)

// The extensions of a recording's two files.
const (
	MetaExt = ".sigmf-meta"
	dataExt = ".sigmf-data"
)

const maxChannels = 1 << 10 // above anything that a receiver accepts

// metadata holds the fields that say where the samples are and what they mean.
type metadata struct {
	Global struct {
		Datatype      string           `json:"core:datatype"`
		Version       string           `json:"core:version"`
		Channels      *whole           `json:"core:num_channels"`
		SHA512        string           `json:"core:sha512"`
		Dataset       string           `json:"core:dataset"`
		MetadataOnly  bool             `json:"core:metadata_only"`
		Offset        whole            `json:"core:offset"`
		TrailingBytes whole            `json:"core:trailing_bytes"`
		Extensions    unknownExtension `json:"core:extensions"`
	} `json:"global"`
	Captures   captures  `json:"captures"`
	Collection *struct{} `json:"collection"`
}

// ErrCollection refuses the file that lists a collection's recordings.
var ErrCollection = errors.New("this is a SigMF collection, which only lists recordings; name the .sigmf-meta file of one of them")

// A whole is an integer. JSON has one type of number, so it may be written as 2.0 or 1e6.
type whole int64

func (w *whole) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*int64)(w)); err == nil {
		return nil
	}
	var x float64
	if err := json.Unmarshal(data, &x); err != nil {
		return err
	}
	if x != math.Trunc(x) || math.Abs(x) >= 1<<63 {
		return &json.UnmarshalTypeError{Value: "number " + string(data), Type: reflect.TypeFor[whole]()}
	}
	*w = whole(x)
	return nil
}

type capture struct {
	Start       whole `json:"core:sample_start"`
	HeaderBytes whole `json:"core:header_bytes,omitempty"`
}

// captures keeps the first segment and those with a header. The others change
// nothing, and a file can hold millions.
type captures []capture

func (c *captures) UnmarshalJSON(data []byte) error {
	*c = make(captures, 0, 1+bytes.Count(data, []byte("core:header_bytes")))
	return eachElement(data, func(next capture) error {
		if next.Start < 0 || next.HeaderBytes < 0 || len(*c) > 0 && next.Start < (*c)[len(*c)-1].Start {
			return errors.New("the captures are not sorted by core:sample_start, or hold a negative number")
		}
		if len(*c) == 0 || next.HeaderBytes > 0 {
			*c = append(*c, next)
		}
		return nil
	})
}

// An unknownExtension is the first extension that a reader must understand, other
// than the specification's own, which only describe the samples.
type unknownExtension struct {
	found bool
	name  string
}

func (u *unknownExtension) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return nil // before version 1.0 this was an object, with no such rule
	}
	descriptive := []string{"adsb", "antenna", "capture_details", "signal", "spatial", "traceability", "wifi"}
	return eachElement(data, func(e struct {
		Name     string `json:"name"`
		Optional *bool  `json:"optional"`
	},
	) error {
		if !u.found && e.Optional != nil && !*e.Optional && !slices.Contains(descriptive, e.Name) {
			u.found, u.name = true, e.Name
		}
		return nil
	})
}

// eachElement visits a JSON array's elements, holding one at a time.
func eachElement[T any](array []byte, visit func(T) error) error {
	decoder := json.NewDecoder(bytes.NewReader(array))
	if open, err := decoder.Token(); err != nil || open != json.Delim('[') && open != nil {
		return errors.New("captures must be an array")
	}
	for decoder.More() {
		var element T
		if err := decoder.Decode(&element); err != nil {
			return err
		}
		if err := visit(element); err != nil {
			return err
		}
	}
	return nil
}

func parseMetadata(data []byte, o Options) (*metadata, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	var m metadata
	err := json.Unmarshal(data, &m)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: the metadata is not JSON: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("the metadata has a JSON %.40s where %q needs another type", mismatch.Value, mismatch.Field)
	}
	if err != nil {
		return nil, err
	}
	return &m, m.check(o)
}

func (m *metadata) check(o Options) error {
	g := &m.Global
	major, _, _ := strings.Cut(strings.TrimPrefix(g.Version, "v"), ".")
	sum, sumErr := hex.DecodeString(g.SHA512)
	switch {
	case m.Collection != nil && g.Datatype == "":
		return ErrCollection
	case major != "" && major != "0" && major != "1":
		return fmt.Errorf("SigMF version %.20q is not supported (1.x is)", g.Version)
	case g.MetadataOnly && g.Dataset == "":
		return errors.New("the recording has no samples: core:metadata_only is set")
	case g.Channels != nil && (*g.Channels < 1 || *g.Channels > maxChannels):
		return fmt.Errorf("core:num_channels is %d; it must be from 1 to %d", *g.Channels, maxChannels)
	case g.Offset < 0 || g.TrailingBytes < 0:
		return errors.New("core:offset and core:trailing_bytes cannot be negative")
	case strings.ContainsAny(g.Dataset, `/\`) || g.Dataset == "..":
		return fmt.Errorf("core:dataset %.80q must name a file in the metadata's own folder", g.Dataset)
	case g.SHA512 != "" && (sumErr != nil || len(sum) != sha512.Size):
		return errors.New("core:sha512 is not 128 hexadecimal digits")
	case g.Extensions.found && !o.IgnoreExtensions:
		return fmt.Errorf("the recording requires the extension %.40q, which is not supported and may change what the samples mean (--ignore-extensions reads it anyway)",
			g.Extensions.name)
	}
	return nil
}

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
