package sigmf

import (
	"crypto/sha512"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"hash"
	"math"

	"github.com/marginrx/marginrx/cmd/internal/files"
)

// specVersion is the version of the specification that a Writer follows.
const specVersion = "1.2.0"

// A Writer writes a recording of float32 samples as a pair of files.
type Writer struct {
	data, meta *files.Output
	global     map[string]any
	hash       hash.Hash
	buffer     []byte
}

// Create starts the recording that name, with or without an extension, stands for.
// A sample has dim reals: complex channels if dim is even, and otherwise real ones.
func Create(set *files.Set, name string, dim int, description string) (*Writer, error) {
	data, err := set.Create(Base(name) + dataExt)
	if err != nil {
		return nil, err
	}
	meta, err := set.Create(Base(name) + MetaExt)
	if err != nil {
		return nil, err
	}
	datatype, channels := "rf32_le", dim
	if dim%2 == 0 {
		datatype, channels = "cf32_le", dim/2
	}
	return &Writer{data: data, meta: meta, hash: sha512.New(), global: map[string]any{
		"core:datatype": datatype, "core:num_channels": channels, "core:version": specVersion,
		"core:description": description, "core:recorder": "marginrx",
	}}, nil
}

// Write appends samples.
func (w *Writer) Write(samples []float32) error {
	w.buffer = w.buffer[:0]
	for _, x := range samples {
		w.buffer = binary.LittleEndian.AppendUint32(w.buffer, math.Float32bits(x))
	}
	w.hash.Write(w.buffer)
	_, err := w.data.Write(w.buffer)
	return err
}

// Commit writes the metadata, with the samples' checksum, and puts both files in place.
func (w *Writer) Commit() error {
	w.global["core:sha512"] = hex.EncodeToString(w.hash.Sum(nil))
	encoder := json.NewEncoder(w.meta)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(map[string]any{"global": w.global, "captures": []capture{{}}, "annotations": []any{}})
	if err != nil {
		return err
	}
	if err := w.data.Commit(); err != nil {
		return err
	}
	return w.meta.Commit()
}
