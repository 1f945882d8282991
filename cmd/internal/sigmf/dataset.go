package sigmf

import (
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/scalar"
)

// A span is a run of samples, and the bytes before it that are not samples.
type span struct{ skip, take int64 }

// stream returns the samples in a dataset of size bytes.
func (m *metadata) stream(data io.Reader, size int64, verify bool) (scalar.Stream, error) {
	s, err := ParseDatatype(m.Global.Datatype)
	if err != nil {
		return s, err
	}
	if m.Global.Channels != nil {
		s.Width *= int(*m.Global.Channels)
	}
	spans, err := m.spans(size, int64(s.Width*s.Type.Size))
	if err != nil {
		return s, err
	}
	for _, span := range spans {
		s.Size += span.take
	}
	d := &dataset{data: scalar.Exactly(data, size), spans: spans}
	if s.Checked = verify && m.Global.SHA512 != ""; s.Checked {
		d.hash, d.want = sha512.New(), m.Global.SHA512
		d.data = io.TeeReader(d.data, d.hash)
	}
	s.Reader = d
	return s, nil
}

// spans divides the whole of a dataset into headers, samples and trailing bytes.
func (m *metadata) spans(size, sampleSize int64) ([]span, error) {
	tooShort := fmt.Errorf("the dataset has %d bytes, too few for its captures, core:header_bytes and core:trailing_bytes", size)
	left := size - int64(m.Global.TrailingBytes)
	if left < 0 {
		return nil, tooShort
	}
	// Indices count from core:offset, but some writers count from the dataset's start.
	var at int64
	if len(m.Captures) > 0 && m.Captures[0].Start >= m.Global.Offset {
		at = int64(m.Global.Offset)
	}
	spans := make([]span, 1, min(int64(len(m.Captures)), left)+2) // a header has a byte at least
	for _, c := range m.Captures {
		start, header := int64(c.Start), int64(c.HeaderBytes)
		if header == 0 {
			continue
		}
		if start-at > left/sampleSize || header > left-(start-at)*sampleSize {
			return nil, tooShort
		}
		take := (start - at) * sampleSize
		spans[len(spans)-1].take = take
		spans = append(spans, span{skip: header})
		at, left = start, left-take-header
	}
	spans[len(spans)-1].take = left
	return append(spans, span{skip: int64(m.Global.TrailingBytes)}), nil
}

// A dataset reads the samples, and at their end verifies the whole file's checksum.
type dataset struct {
	data  io.Reader
	spans []span
	hash  hash.Hash
	want  string
}

func (d *dataset) Read(p []byte) (int, error) {
	for ; len(d.spans) > 0; d.spans = d.spans[1:] {
		s := &d.spans[0]
		if s.skip > 0 {
			if _, err := io.CopyN(io.Discard, d.data, s.skip); err != nil {
				return 0, err
			}
			s.skip = 0
		}
		if s.take > 0 {
			n, err := d.data.Read(p[:min(int64(len(p)), s.take)])
			if s.take -= int64(n); errors.Is(err, io.EOF) {
				err = nil // the checksum comes first
			}
			return n, err
		}
	}
	if d.hash != nil && !strings.EqualFold(hex.EncodeToString(d.hash.Sum(nil)), d.want) {
		return 0, errors.New("the samples do not match their checksum, core:sha512: the recording is damaged or was edited (--no-checksum reads it anyway)")
	}
	return 0, io.EOF
}
