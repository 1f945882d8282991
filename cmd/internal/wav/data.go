package wav

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/marginrx/marginrx/cmd/internal/scalar"
)

const (
	// sizeElsewhere as a chunk's size defers to the ds64 chunk or, without one, to the file's end.
	sizeElsewhere = math.MaxUint32
	// sizeDashes is "----", which SatDump writes for both sizes until it closes the file.
	sizeDashes = 0x2D2D2D2D
	// Programs that write to a pipe cannot know the size, and give one near 2 GiB or above.
	placeholderSize = 0x7FFF0000

	// maxTail is the most bytes past the data's stated end that are looked at to tell what they are.
	maxTail = 1 << 20
	// maxFrame is above the bytes of one sample, over all its channels.
	maxFrame = 1 << 16
)

// data sets the stream to the samples, which the header says have length bytes.
func (p *parser) data(length int64) error {
	if p.stream.Width == 0 {
		return errors.New("the WAV file has no fmt chunk before its data")
	}
	rest := int64(scalar.Unknown)
	if p.file != nil {
		rest = p.file.Size() - p.offset
	}
	switch neverFinished := length == 0 && (p.riffSize+8 <= p.offset || isUnset(p.riffSize)); {
	case isUnset(length) && p.longSize > 0:
		length = p.longSize
	case isUnset(length), neverFinished, length >= placeholderSize && rest < length:
		p.setData(p.r, rest)
		return nil
	case rest > length:
		length += (rest - length) >> 32 << 32 // a size past 4 GiB that wrapped round
	}
	switch {
	case p.file == nil:
		p.setData(p.pipedData(length), scalar.Unknown) // only the stated end shows whether more follows
		return nil
	case rest < length:
		return scalar.CutShort(length - rest)
	}
	more, err := p.samplesPast(length, io.NewSectionReader(p.file, p.offset+length, rest-length))
	if len(more) > 0 {
		length = rest
	}
	p.setData(scalar.Exactly(p.r, length), length)
	return err
}

func isUnset(size int64) bool { return size == sizeElsewhere || size == sizeDashes }

func (p *parser) frameSize() int { return p.stream.Width * p.stream.Type.Size }

// setData takes the whole frames of r, which has size bytes or scalar.Unknown, for the samples.
func (p *parser) setData(r io.Reader, size int64) {
	p.stream.Reader, p.stream.Size = r, size
	if spare := size % int64(p.frameSize()); size == scalar.Unknown || spare > 0 {
		p.stream.Reader = &frameReader{r: bufio.NewReaderSize(r, maxFrame), size: p.frameSize(), warn: p.warn}
		p.stream.Size -= max(spare, 0)
	}
}

// pipedData reads length bytes, and goes on if samples follow them.
func (p *parser) pipedData(length int64) io.Reader {
	return scalar.Then(scalar.Exactly(p.r, length), func() (io.Reader, error) {
		more, err := p.samplesPast(length, p.r)
		if len(more) == 0 {
			return bytes.NewReader(nil), err
		}
		return io.MultiReader(bytes.NewReader(more), p.r), nil
	})
}

// samplesPast reads the start of what follows length bytes of data, and returns it if it is
// more samples. A recorder that updates its header now and then leaves those when it is killed.
func (p *parser) samplesPast(length int64, r io.Reader) ([]byte, error) {
	tail, err := io.ReadAll(io.LimitReader(r, maxTail))
	if err != nil {
		return nil, err
	}
	pad := int(length % 2) // which some writers leave out
	if len(tail) < pad+p.frameSize() || len(tail) < maxTail && len(bytes.TrimLeft(tail, "\x00")) == 0 {
		return nil, nil
	}
	for skip := range pad + 1 {
		switch after := tail[skip:]; {
		case Is(after):
			p.warn("another WAV file follows the first, and is not read")
			return nil, nil
		case opensTrailer(after, p.riffSize+8-p.offset-length-int64(skip)):
			if bytes.HasPrefix(after, []byte("data")) {
				p.warn("a second data chunk follows the first, and is not read")
			}
			return nil, nil
		}
	}
	p.warn("the WAV header counts %d samples, but more follow, as in a recording that was not closed; reading to the end (--limit stops sooner)",
		length/int64(p.frameSize()))
	return tail, nil
}

// opensTrailer reports whether tail starts with a chunk or an audio tag. By the
// RIFF size, room bytes of it belong to the file.
func opensTrailer(tail []byte, room int64) bool {
	const headerSize, id3v1Size = 8, 128
	switch s := string(tail[:min(len(tail), headerSize)]); {
	case len(s) < headerSize:
		return room >= headerSize // a chunk that was cut short
	case s == "APETAGEX", s[:3] == "ID3" && s[3] <= 4 && s[4] == 0, s[:3] == "TAG" && len(tail) == id3v1Size:
		return true
	}
	size := int64(binary.LittleEndian.Uint32(tail[4:]))
	return !slices.ContainsFunc(tail[:4], func(c byte) bool { return c < ' ' || c > '~' }) &&
		headerSize+size <= max(room, int64(len(tail)))
}

// A frameReader leaves out a last sample that a recorder wrote only part of.
type frameReader struct {
	r     *bufio.Reader
	size  int // of a frame
	ready int // bytes in r that belong to whole frames
	warn  func(format string, args ...any)
}

func (f *frameReader) Read(dst []byte) (int, error) {
	if f.ready == 0 {
		if part, err := f.r.Peek(f.size); err != nil {
			if len(part) > 0 && errors.Is(err, io.EOF) {
				f.warn("the recording ends inside a sample, whose %d bytes are left out", len(part))
				_, _ = f.r.Discard(len(part)) // they are in the buffer
			}
			return 0, err
		}
		f.ready = f.r.Buffered() / f.size * f.size
	}
	n, err := f.r.Read(dst[:min(len(dst), f.ready)])
	f.ready -= n
	return n, err
}
