// Package wav reads WAV files as SDR programs write them: RIFF, RF64 or BW64,
// with integer or float samples, in the plain or the extensible format.
package wav

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/marginrx/marginrx/cmd/internal/scalar"
)

const (
	tagPCM        = 1
	tagFloat      = 3
	tagExtensible = 0xFFFE
	// guidTail follows the format tag in the sub-format of an extensible file.
	guidTail = "\x00\x00\x00\x00\x10\x00\x80\x00\x00\xAA\x00\x38\x9B\x71"

	plainFormatSize      = 16
	extensibleFormatSize = 40
)

// Is reports whether a file that starts with head is a WAV file.
func Is(head []byte) bool {
	if len(head) < 12 || string(head[8:12]) != "WAVE" {
		return false
	}
	id := string(head[:4])
	return id == "RIFF" || id == "RF64" || id == "BW64"
}

type parser struct {
	r        io.Reader
	file     *io.SectionReader // nil for a pipe
	warn     func(format string, args ...any)
	offset   int64
	riffSize int64
	longSize int64 // of the data, from ds64; 0 or less if that does not say
	stream   scalar.Stream
}

// Open returns the samples of the file in r, with each channel as one real: two
// channels are I and Q. File is the same bytes as r, or nil for a pipe. Warn hears
// of a header that disagrees with the data, which for a pipe is during a read.
func Open(r io.Reader, file *io.SectionReader, warn func(format string, args ...any)) (scalar.Stream, error) {
	p := parser{r: r, file: file, warn: warn}
	head, err := p.take(12)
	if err != nil || !Is(head) {
		return p.stream, errors.New("not a WAV file: it does not start with RIFF, RF64 or BW64 and WAVE")
	}
	p.riffSize = int64(binary.LittleEndian.Uint32(head[4:]))
	for {
		header, err := p.take(8)
		if err != nil {
			return p.stream, err
		}
		id, length := string(header[:4]), int64(binary.LittleEndian.Uint32(header[4:]))
		if id == "data" {
			err := p.data(length)
			return p.stream, err
		}
		if err := p.chunk(id, length); err != nil {
			return p.stream, err
		}
	}
}

var errNoData = errors.New("the WAV file ends before its data chunk")

func (p *parser) take(n int64) ([]byte, error) {
	b := make([]byte, n)
	if _, err := io.ReadFull(p.r, b); err != nil {
		return nil, errNoData
	}
	p.offset += n
	return b, nil
}

// chunk reads or skips a chunk that comes before the samples.
func (p *parser) chunk(id string, length int64) error {
	body, err := p.take(min(length, extensibleFormatSize))
	if err != nil {
		return err
	}
	rest := length - int64(len(body)) + length%2 // chunks are padded to an even size
	if _, err := io.CopyN(io.Discard, p.r, rest); err != nil {
		return errNoData
	}
	p.offset += rest
	switch id {
	case "fmt ":
		return p.format(body)
	case "ds64":
		if len(body) < 16 {
			return errors.New("the ds64 chunk is damaged")
		}
		p.riffSize, p.longSize = int64(binary.LittleEndian.Uint64(body)), int64(binary.LittleEndian.Uint64(body[8:]))
		if p.longSize < -1 { // all ones is a placeholder
			return errors.New("the ds64 chunk is damaged")
		}
	}
	return nil
}

func (p *parser) format(body []byte) error {
	if len(body) < plainFormatSize {
		return errors.New("the fmt chunk is too short")
	}
	field := func(offset int) int { return int(binary.LittleEndian.Uint16(body[offset:])) }
	tag, channels, frameSize, bits := field(0), field(2), field(12), field(14)
	if tag == tagExtensible && len(body) == extensibleFormatSize && string(body[26:]) == guidTail {
		tag = field(24)
	}
	// Valid bits stand at the top of their container, so its size alone sets the scale.
	t := scalar.Type{Kind: scalar.Signed, Size: (bits + 7) / 8, Scaled: true}
	switch {
	case tag == tagFloat && (bits == 32 || bits == 64):
		t.Kind = scalar.Float
	case tag != tagPCM || bits == 0 || bits > 32:
		return fmt.Errorf("WAV format %#x with %d bits is not supported; use PCM of up to 32 bits, or float", tag, bits)
	case t.Size == 1:
		t.Kind = scalar.Unsigned
	}
	if channels == 0 || frameSize != channels*t.Size {
		return fmt.Errorf("the fmt chunk is damaged: %d channels of %d bits do not make %d bytes", channels, bits, frameSize)
	}
	p.stream.Type, p.stream.Width, p.stream.Complex = t, channels, channels%2 == 0
	return nil
}
