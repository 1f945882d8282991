package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// maxPiece is the most bytes of a line held at a time. Longer lines come in pieces.
const maxPiece = 32 << 10

// A line is a line of text, or a piece of a long one, with plain signs and digits.
type line struct {
	number  int
	text    string // without its comment, and without spaces at the ends
	comment string
	cut     bool // the line goes on in the next piece
}

type lineScanner struct {
	scanner   *bufio.Scanner
	number    int
	cut       bool // of the last piece
	inComment bool
	afterCR   bool
	rest      []byte // what has arrived after the last line
}

func newLineScanner(r io.Reader) *lineScanner {
	s := &lineScanner{scanner: bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))}
	s.scanner.Buffer(nil, 2*maxPiece)
	s.scanner.Split(s.split)
	return s
}

// split ends a line at LF, CR or both.
func (s *lineScanner) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if s.afterCR && len(data) > 0 && data[0] == '\n' {
		advance, data = 1, data[1:]
	}
	end := bytes.IndexAny(data[:min(len(data), maxPiece)], "\r\n")
	switch {
	case end >= 0:
		s.cut, s.afterCR = false, data[end] == '\r'
		s.rest = data[end:]
		return advance + end + 1, data[:end], nil
	case len(data) >= maxPiece:
		end = lastBreak(data[:maxPiece])
		s.cut, s.afterCR = true, false
		return advance + end, data[:end], nil
	case atEOF && len(data) > 0:
		s.cut, s.afterCR = false, false
		return advance + len(data), data, nil
	}
	return 0, nil, nil
}

// ready reports whether another whole line has arrived.
func (s *lineScanner) ready() bool {
	return bytes.ContainsAny(bytes.TrimLeft(s.rest, "\r\n"), "\r\n")
}

// lastBreak returns the length of the longest start of data that ends between two numbers.
func lastBreak(data []byte) int {
	half := len(data) / 2
	for _, marks := range []string{")]", ";\t", "ij"} {
		if i := bytes.LastIndexAny(data[half:len(data)-1], marks); i >= 0 && bytes.IndexByte([]byte(" ,;\t"), data[half+i+1]) >= 0 {
			if data[half+i+1] != ' ' {
				i++
			}
			return half + i + 1
		}
	}
	for _, marks := range []string{";\t", " ", ","} {
		if i := bytes.LastIndexAny(data[half:], marks); i >= 0 {
			return half + i + 1
		}
	}
	return len(data)
}

// next returns the next line, or io.EOF.
func (s *lineScanner) next() (line, error) {
	continued := s.cut
	s.rest = nil
	if !s.scanner.Scan() {
		if err := s.scanner.Err(); err != nil {
			return line{}, err
		}
		return line{}, io.EOF
	}
	if !continued {
		s.number++
		s.inComment = false
	}
	l := line{number: s.number, text: s.scanner.Text(), cut: s.cut}
	if strings.ContainsRune(l.text, 0) {
		return l, errors.New("this is not text: it holds zero bytes (a binary file, or UTF-16 without a byte-order mark)")
	}
	if s.inComment {
		l.text = ""
	}
	l.text, l.comment = cutComment(plain(l.text))
	s.inComment = s.inComment || l.comment != ""
	l.text = strings.Trim(l.text, " ")
	return l, nil
}

// plain undoes what word processors and web pages do to numbers.
func plain(s string) string {
	if utf8.RuneCountInString(s) == len(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if r == '−' || r == '–' {
			return '-'
		}
		return r
	}, norm.NFKC.String(s))
}

// notComment matches a # that starts a spreadsheet's error value, which stands for a lost number.
var notComment = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?]|#+[,;\t])`)

// cutComment splits a line at the #, % or // that starts it or follows a space.
// A Markdown code fence counts as a comment.
func cutComment(s string) (text, comment string) {
	for i := range len(s) {
		if c := s[i]; c != '#' && c != '%' && c != '/' && c != '`' || i > 0 && s[i-1] != ' ' && s[i-1] != '\t' {
			continue
		}
		rest := s[i:]
		if rest[0] == '%' || rest[0] == '#' && !notComment.MatchString(rest) ||
			strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "```") {
			return s[:i], rest
		}
	}
	return s, ""
}
