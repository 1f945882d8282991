package npy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"testing"

	"github.com/marginrx/marginrx/cmd/internal/scalar"
	"github.com/marginrx/marginrx/cmd/internal/scalar/streamtest"
)

func build(major byte, header string, order binary.ByteOrder, values any) []byte {
	file := binary.LittleEndian.AppendUint32([]byte(Magic+string([]byte{major, 0})), uint32(len(header)))
	if major == 1 {
		file = file[:len(file)-2]
	}
	file, err := binary.Append(append(file, header...), order, values)
	if err != nil {
		panic(err)
	}
	return file
}

func save(descr, fortran, shape string, values any) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }  \n", descr, fortran, shape)
	if descr[0] == '>' {
		return build(1, header, binary.BigEndian, values)
	}
	return build(1, header, binary.LittleEndian, values)
}

func read(tb testing.TB, file []byte, piped bool) streamtest.Result {
	tb.Helper()
	size := int64(len(file))
	if piped {
		size = scalar.Unknown
	}
	s, err := Open(bytes.NewReader(file), size, func(offset int64) (io.ReaderAt, error) { return bytes.NewReader(file[offset:]), nil })
	return streamtest.Read(tb, s, err)
}

// good files all hold the numbers 1 to 6 (or 12).
var good = map[string]struct {
	file  []byte
	width int
}{
	"float32":     {save("<f4", "False", "6,", []float32{1, 2, 3, 4, 5, 6}), 1},
	"big-endian":  {save(">f8", "False", "3, 2", []float64{1, 2, 3, 4, 5, 6}), 2},
	"complex":     {save("<c8", "False", "3,", []complex64{1 + 2i, 3 + 4i, 5 + 6i}), 2},
	"row vector":  {save("<c16", "True", "1, 3", []complex128{1 + 2i, 3 + 4i, 5 + 6i}), 2},
	"int64":       {save("<i8", "False", "6L,", []int64{1, 2, 3, 4, 5, 6}), 1},
	"bytes":       {save("|u1", "False", "2, 3", []byte{1, 2, 3, 4, 5, 6}), 3},
	"Fortran":     {save("<i2", "True", "3, 2", []int16{1, 3, 5, 2, 4, 6}), 2},
	"Fortran 3-D": {save("|i1", "True", "2, 3, 2", []int8{1, 7, 3, 9, 5, 11, 2, 8, 4, 10, 6, 12}), 6},
	"version 3":   {build(3, `{"shape":(6,),"fortran_order":False,"descr":"<u2"}`, binary.LittleEndian, []uint16{1, 2, 3, 4, 5, 6}), 1},
}

var bad = map[string][]byte{
	"not a NumPy":       []byte("PK\x03\x04 an archive"),
	"version 4.0":       build(4, "{}", binary.LittleEndian, []byte{}),
	"the limit is":      []byte(Magic + "\x02\x00\xff\xff\xff\xff"),
	`dtype "|O"`:        save("|O", "False", "1,", []byte{0}),
	"structured":        build(1, "{'descr': [('i', '<f4')], 'fortran_order': False, 'shape': (0,)}", binary.LittleEndian, []byte{}),
	"transpose":         save("<f4", "False", "2, 5000", []byte{}),
	"impossible shape":  save("<f8", "False", "9223372036854775807, 2", []byte{}),
	"4 more bytes":      save("<f4", "False", "2,", []float32{1}),
	"follow the array":  save("<f4", "False", "1,", []float32{1, 2}),
	"lacks fortran_ord": build(1, "{'descr': '<f4'}", binary.LittleEndian, []byte{}),
}

func TestGoodFiles(t *testing.T) {
	for name, c := range good {
		want := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}[:max(6, 2*c.width)]
		for _, piped := range []bool{false, true} {
			read(t, c.file, piped).Want(t, name, c.width, want...)
			for n := range len(c.file) {
				if read(t, c.file[:n], piped).Err == nil {
					t.Errorf("%s: the first %d bytes were accepted", name, n)
				}
			}
		}
	}
}

func TestBadFiles(t *testing.T) {
	for phrase, file := range bad {
		read(t, file, false).WantError(t, phrase)
	}
}

func TestFortranOrderAcrossBlocks(t *testing.T) {
	const rows, columns = blockSize / 5, 3
	stored, want := make([]float32, rows*columns), make([]float64, rows*columns)
	for i := range want {
		want[i], stored[i%columns*rows+i/columns] = float64(i), float32(i)
	}
	read(t, save("<f4", "True", fmt.Sprint(rows, ", ", columns), stored), false).Want(t, "long", columns, want...)
}

// FuzzNPY holds that a file which is accepted reads the same from a pipe.
func FuzzNPY(f *testing.F) {
	for _, c := range good {
		f.Add(c.file)
	}
	for _, file := range bad {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if whole, piped := read(t, file, false), read(t, file, true); whole.Err == nil && fmt.Sprint(whole) != fmt.Sprint(piped) {
			t.Errorf("from a file: %v\nfrom a pipe: %v", whole, piped)
		}
	})
}
