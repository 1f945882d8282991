package input

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/files"
	"github.com/marginrx/marginrx/cmd/internal/npy"
	"github.com/marginrx/marginrx/cmd/internal/sigmf"
)

// The refusals of formats that are not read. Each names the format and the remedy.
const (
	matlabRemedy = "; save samples with f = fopen('rx.cf32', 'w'); fwrite(f, [real(x(:)) imag(x(:))].', 'float32'); fclose(f);" +
		" and symbols or a codebook with writematrix(x(:), 'x.csv')"
	isMATLAB      = "this is a MATLAB MAT-file, which is not read" + matlabRemedy
	isSpreadsheet = "this is a spreadsheet or another office document, which is not read; save the sheet as CSV"
	isNPZ         = "this is a NumPy .npz archive, which is not read; save one array with numpy.save, or unzip the archive and name one .npy file"
	isZIQ         = "this is a SatDump ZIQ recording, which is not read; have SatDump record or convert it as cf32, cs16 or cs8"
	isInlineMeta  = "this is from GNU Radio's File Meta Sink, with headers inline among the samples;" +
		" copy it through a File Meta Source into a plain File Sink, or record with Detached set to On"
)

// A signature is how the files of a format that is not read start.
type signature struct {
	magics  []string
	refusal string
}

func signatures() []signature {
	return []signature{
		{[]string{"MATLAB 5.0 MAT-file", "MATLAB 7.0 MAT-file", "MATLAB 7.3 MAT-file"}, isMATLAB},
		{[]string{"Octave-1-L", "Octave-1-B"}, "this is Octave's binary format, which is not read" + matlabRemedy},
		{[]string{"\x89HDF\r\n\x1a\n"}, "this is an HDF5 file, which is not read; save the dataset with numpy.save, from h5py"},
		{[]string{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"}, isSpreadsheet},
		{[]string{"ZIQ_"}, isZIQ},
		{[]string{"\xfd7zXZ\x00"}, compressedWith("xz", "xz -d")},
		{[]string{"\x28\xb5\x2f\xfd"}, compressedWith("Zstandard", "zstd -d")},
		{[]string{"7z\xbc\xaf\x27\x1c"}, compressedWith("7-Zip", "7z x")},
	}
}

func compressedWith(method, command string) string {
	return fmt.Sprintf("the file is compressed with %s; unpack it first, with %s", method, command)
}

const (
	bzip2Magic = "BZh"
	// A File Meta Sink header is a serialised PMT dictionary, whose tag depends on GNU Radio's version.
	metaSinkMagic, oldMetaSinkMagic = "\x09\x07\x02\x00", "\x07\x07\x02\x00"
)

// peek returns the start of r. It waits for more than has arrived only while that is
// the start of a container, so a slow pipe of raw samples is not held up.
func peek(r *bufio.Reader) []byte {
	const header = 1 << 10 // enough to tell each container, and a tar archive inside gzip
	magics := []string{"RIFF", "RF64", "BW64", npy.Magic, sigmf.GzipMagic, sigmf.ZipMagic, bzip2Magic, metaSinkMagic, oldMetaSinkMagic}
	for _, s := range signatures() {
		magics = append(magics, s.magics...)
	}
	for want := 1; ; {
		_, err := r.Peek(want) // an error comes again at the first read
		head, _ := r.Peek(r.Buffered())
		if want = len(head) + 1; err != nil || len(head) >= header || !slices.ContainsFunc(magics, func(magic string) bool {
			return hasPrefix(head, magic[:min(len(magic), len(head))])
		}) || isPlainContainer(head) {
			return head
		}
	}
}

func hasPrefix(head []byte, magics ...string) bool {
	return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
}

// refuseForeign returns an error if the content shows a format that is not read. Head
// is the file's start. Whole is all of it, and is needed only if it is a zip archive.
func refuseForeign(name string, head []byte, whole *io.SectionReader) error {
	if refusal := foreignRefusal(name, head, whole); refusal != "" {
		return errors.New(refusal)
	}
	return nil
}

func foreignRefusal(name string, head []byte, whole *io.SectionReader) string {
	for _, s := range signatures() {
		if hasPrefix(head, s.magics...) {
			return s.refusal
		}
	}
	isJSON := hasPrefix(bytes.TrimLeft(head, "\uFEFF \t\r\n"), "{")
	switch {
	case isMAT4(head):
		return isMATLAB
	case isMetaSink(head) && files.HasExt(name, ".hdr"):
		return fmt.Sprintf("this is the detached header of GNU Radio's File Meta Sink; name the samples instead, %s, which are raw",
			strings.TrimSuffix(name, filepath.Ext(name)))
	case isMetaSink(head):
		return isInlineMeta
	case isJSON && collectionKey.Match(head):
		return sigmf.ErrCollection.Error()
	case isJSON && bytes.Contains(head, []byte(`"core:`)):
		return "this is SigMF metadata, which holds no numbers; for a recording, name it NAME.sigmf-meta, beside NAME.sigmf-data"
	case isBzip2(head) && files.HasExt(name, ".coco"):
		return "this is Universal Radio Hacker's compressed format; unpack it first, with tar -xOf FILE > rx.cf32"
	case isBzip2(head):
		return compressedWith("bzip2", "bzip2 -d")
	case isGzip(head):
		return gzipRefusal(head)
	case isZip(head):
		return zipRefusal(whole)
	}
	return ""
}

// refuseByName explains a file whose content and extension give no format, or returns nil.
func (q request) refuseByName() error {
	switch {
	case files.HasExt(q.path, ".ziq") || files.HasExt(q.path, ".ziq2"):
		return errors.New(isZIQ)
	case startsAsMetaSink(q.path + ".hdr"):
		return fmt.Errorf("these are raw samples from GNU Radio's File Meta Sink, whose detached header is not read;"+
			" gr_read_file_metadata -D %s.hdr shows their type: pass it, such as %s cf32 for complex float", q.path, q.flag)
	}
	return nil
}

func startsAsMetaSink(path string) bool {
	set := files.NewSet(nil, nil)
	defer set.Close()
	in, err := set.Open(path)
	return err == nil && isMetaSink(peek(bufio.NewReader(in)))
}

var (
	collectionKey = regexp.MustCompile(`"collection"\s*:\s*\{`)
	variableName  = regexp.MustCompile(`^[A-Za-z]\w*\x00$`)
)

// Raw samples can start with any bytes. So where a format's magic is short, or it has
// none, the fields after it must make sense too.

func isMetaSink(head []byte) bool {
	return hasPrefix(head, metaSinkMagic, oldMetaSinkMagic) && bytes.Contains(head, []byte("\x02\x00\x07rx_rate"))
}

func isBzip2(head []byte) bool {
	return hasPrefix(head, bzip2Magic) && len(head) > 4 && hasPrefix(head[4:], "1AY&SY")
}

// isGzip checks the flags, the level and the system, of RFC 1952.
func isGzip(head []byte) bool {
	return hasPrefix(head, sigmf.GzipMagic) && (len(head) < 10 || head[3] < 1<<5 && head[8]&^6 == 0 && (head[9] < 20 || head[9] == 255))
}

// isZip checks the first member's version and method.
func isZip(head []byte) bool {
	return hasPrefix(head, sigmf.ZipMagic) && (len(head) < 10 || head[4] < 64 && head[8] < 100 && head[9] == 0)
}

// isMAT4 recognises the header of a level 4 MAT-file's first matrix, in either byte order.
func isMAT4(head []byte) bool {
	const maxName = 64
	for machine, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		var h struct{ Type, Rows, Columns, Imaginary, NameLen uint32 }
		n, err := binary.Decode(head, order, &h)
		if err == nil && int(h.Type/1000) == machine && h.Type%1000 < 60 && h.Type%10 <= 2 && h.Rows > 0 && h.Columns > 0 &&
			h.Imaginary <= 1 && h.NameLen <= uint32(min(maxName, len(head)-n)) && variableName.Match(head[n:][:h.NameLen]) {
			return true
		}
	}
	return false
}

// gzipRefusal refuses all but a tar archive, which may be SigMF.
func gzipRefusal(head []byte) string {
	const tarHeader = 512
	var inner []byte
	r, err := gzip.NewReader(bytes.NewReader(head))
	if err == nil {
		inner, err = io.ReadAll(io.LimitReader(r, tarHeader))
	}
	switch {
	case sigmf.IsTar(inner):
		return ""
	case err != nil:
		return "the file is compressed with gzip, and is cut short or damaged"
	}
	return compressedWith("gzip", "gzip -d") + " (only a SigMF archive is read as it is)"
}

// zipRefusal refuses a zip archive that holds no SigMF recording.
func zipRefusal(whole *io.SectionReader) string {
	z, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return "the zip archive is cut short or damaged"
	}
	holds := func(match func(name string) bool) bool {
		return slices.ContainsFunc(z.File, func(f *zip.File) bool { return match(f.Name) })
	}
	switch {
	case holds(sigmf.IsMeta):
		return ""
	case holds(func(name string) bool { return name == "[Content_Types].xml" || name == "mimetype" }):
		return isSpreadsheet
	case !holds(func(name string) bool { return !files.HasExt(name, ".npy") }):
		return isNPZ
	}
	return "the zip archive holds no SigMF recording; unpack it first, with unzip"
}
