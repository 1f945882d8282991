package npy

import (
	"errors"
	"io"
)

// blockSize is the bytes transposed at a time: fewer mean more, smaller reads.
const blockSize = 256 << 10

// A transposer reads an array that is stored column after column, row after row.
type transposer struct {
	data       io.ReaderAt
	element    int     // bytes
	columns    []int64 // where each element of a row is among the stored columns
	rows, next int64
	column     []byte
	block      []byte
	unread     []byte
}

func newTransposer(data io.ReaderAt, a array) *transposer {
	columns := []int64{0}
	for _, n := range a.shape[1:] {
		stride := int64(len(columns))
		wider := make([]int64, 0, stride*n)
		for _, c := range columns {
			for i := range n {
				wider = append(wider, c+i*stride)
			}
		}
		columns = wider
	}
	return &transposer{
		data: data, element: a.parts * a.typ.Size, columns: columns, rows: a.shape[0],
		column: make([]byte, blockSize/len(columns)), block: make([]byte, blockSize),
	}
}

func (t *transposer) Read(p []byte) (int, error) {
	if len(t.unread) == 0 {
		if err := t.refill(); err != nil {
			return 0, err
		}
	}
	n := copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

func (t *transposer) refill() error {
	rows := int(min(t.rows-t.next, int64(len(t.column)/t.element)))
	if rows == 0 {
		return io.EOF
	}
	column, rowSize := t.column[:rows*t.element], len(t.columns)*t.element
	for j, stored := range t.columns {
		if n, err := t.data.ReadAt(column, (stored*t.rows+t.next)*int64(t.element)); n < len(column) {
			if errors.Is(err, io.EOF) {
				return errors.New("the file is cut short: its header promises a longer array")
			}
			return err
		}
		for i := range rows {
			copy(t.block[i*rowSize+j*t.element:], column[i*t.element:][:t.element])
		}
	}
	t.next += int64(rows)
	t.unread = t.block[:rows*rowSize]
	return nil
}
