package input

import (
	"errors"
	"fmt"
	"io"

	"github.com/marginrx/marginrx/cmd/internal/scalar"
)

// headSize is the bytes kept from the start of a stream, to try other formats on.
const headSize = 128 << 10

// A source yields a file's numbers.
type source interface {
	// read fills dst with whole vectors of dim reals, and returns how many. It
	// waits for the first only, and returns either some vectors or an error.
	read(dst []float32, dim int) (int, error)
	// count returns how many vectors there are, or scalar.Unknown. An error says
	// that the last is incomplete; the count is then of the whole ones.
	count(dim int) (int64, error)
}

type binarySource struct {
	scalar.Stream
	format  string
	buffer  []byte
	partial []byte // the start of a vector whose end has not arrived
	head    []byte
	err     error
}

func binaryFile(name string, f format, s scalar.Stream, regular bool) *file {
	source := &binarySource{Stream: s, format: f.name()}
	return &file{source: source, name: name, format: f, width: s.Width, complex: s.Complex, regular: regular}
}

func (b *binarySource) read(dst []float32, dim int) (int, error) {
	vectorSize := dim * b.Type.Size
	buffer := scalar.Bytes(dst)
	if !b.Type.Native() {
		if need := len(dst) * b.Type.Size; len(b.buffer) < need {
			b.buffer = make([]byte, need)
		}
		buffer = b.buffer
	}
	buffer = buffer[:len(dst)/dim*vectorSize]
	have := copy(buffer, b.partial)
	for have < vectorSize && b.err == nil {
		var n int
		n, b.err = b.Read(buffer[have:])
		b.head = append(b.head, buffer[have:][:min(n, headSize-len(b.head))]...)
		have += n
	}
	vectors := have / vectorSize
	b.partial = append(b.partial[:0], buffer[vectors*vectorSize:have]...)
	switch {
	case vectors == 0 && have > 0 && errors.Is(b.err, io.EOF):
		return 0, b.endsInside(int64(have), dim)
	case vectors == 0:
		return 0, b.err
	case !b.Type.Native():
		scalar.Decode(dst[:vectors*dim], buffer, b.Type)
	}
	return vectors, nil
}

func (b *binarySource) count(dim int) (int64, error) {
	if b.Size == scalar.Unknown {
		return scalar.Unknown, nil
	}
	vectorSize := int64(dim * b.Type.Size)
	if spare := b.Size % vectorSize; spare != 0 {
		return b.Size / vectorSize, b.endsInside(spare, dim)
	}
	return b.Size / vectorSize, nil
}

var errEndsInside = errors.New("the data ends inside a sample")

func (b *binarySource) endsInside(spare int64, dim int) error {
	return fmt.Errorf("%w: %d bytes are left over, where %d reals of %s take %d; it is cut short, or its format or dimension is another",
		errEndsInside, spare, dim, b.format, dim*b.Type.Size)
}
