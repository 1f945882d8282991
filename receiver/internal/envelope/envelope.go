// Package envelope frames a saved file: a magic, two versions, the length, the body and a CRC-32.
// docs/model-file.md has the layout.
package envelope

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
)

// The magics of the two kinds of file.
const (
	Receiver = "\x89MRX\r\n\x1a\n"
	OFDM     = "\x89MRO\r\n\x1a\n"
)

const (
	headerSize, checksumSize = len(Receiver) + 2 + 2 + 4, 4
	// Size is what a file has beyond its body.
	Size = headerSize + checksumSize
	// MaxSize is the most that a file may have in all.
	MaxSize = 16 << 20
)

// The errors, which package receiver exports.
var (
	ErrLimit   = errors.New("over the limit")
	ErrCorrupt = errors.New("not an intact marginrx model")
	ErrVersion = errors.New("the model's format is newer than this release")
)

// A Header says what a file is.
type Header struct {
	Magic         string
	Format, State uint16
}

// Open appends the header to b. The body follows it, and then Seal.
func (h Header) Open(b []byte) []byte {
	b = append(b, h.Magic...)
	b = binary.LittleEndian.AppendUint16(b, h.Format)
	b = binary.LittleEndian.AppendUint16(b, h.State)
	return binary.LittleEndian.AppendUint32(b, 0)
}

// Seal ends the file that starts at a place in b. On an error it returns what came before.
func Seal(b []byte, start int) ([]byte, error) {
	file := b[start:]
	if len(file)+checksumSize > MaxSize {
		return b[:start], ErrLimit
	}
	binary.LittleEndian.PutUint32(file[headerSize-4:], uint32(len(file)+checksumSize))
	return binary.LittleEndian.AppendUint32(b, crc32.Update(0, &checksumTable, file)), nil
}

// checksumTable is the standard one under another address. With the standard
// address, hash/crc32 would allocate further tables during the first save.
var checksumTable = *crc32.IEEETable

// Unseal checks that a file is intact, of h's kind and no newer. It returns the body, and the
// version of its state.
func (h Header) Unseal(file []byte) (body []byte, version int, err error) {
	switch {
	case len(file) > MaxSize:
		return nil, 0, fmt.Errorf("%w of %d MiB for a model", ErrLimit, MaxSize>>20)
	case len(file) == 0:
		return nil, 0, fmt.Errorf("%w: it is empty", ErrCorrupt)
	case h.Magic != OFDM && bytes.HasPrefix(file, []byte(OFDM)):
		return nil, 0, fmt.Errorf("%w of one carrier: it is an OFDM receiver's", ErrCorrupt)
	case h.Magic != Receiver && bytes.HasPrefix(file, []byte(Receiver)):
		return nil, 0, fmt.Errorf("%w of OFDM: it is for one carrier", ErrCorrupt)
	case !bytes.HasPrefix(file, []byte(h.Magic)) && !bytes.HasPrefix([]byte(h.Magic), file):
		return nil, 0, fmt.Errorf("%w: it does not start as one", ErrCorrupt)
	case len(file) < Size:
		return nil, 0, fmt.Errorf("%w: it is cut short, at %d bytes", ErrCorrupt, len(file))
	}
	header, end := file[len(h.Magic):], len(file)-checksumSize
	format, state := binary.LittleEndian.Uint16(header), binary.LittleEndian.Uint16(header[2:])
	switch length := binary.LittleEndian.Uint32(header[4:]); {
	case format > h.Format || state > h.State:
		return nil, 0, fmt.Errorf("%w: it has format version %d and state version %d, and this release reads up to %d and %d",
			ErrVersion, format, state, h.Format, h.State)
	case length != uint32(len(file)):
		return nil, 0, fmt.Errorf("%w: it has %d bytes, and its header says %d", ErrCorrupt, len(file), length)
	case format == 0 || crc32.ChecksumIEEE(file[:end]) != binary.LittleEndian.Uint32(file[end:]):
		return nil, 0, fmt.Errorf("%w: its checksum or version is wrong", ErrCorrupt)
	}
	return file[headerSize:end], int(state), nil
}
