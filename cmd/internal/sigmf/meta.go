// Package sigmf reads and writes recordings in the Signal Metadata Format, version 1.
package sigmf

import (
	"bytes"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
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
