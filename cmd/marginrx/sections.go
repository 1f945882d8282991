package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/marginrx/marginrx/cmd/internal/input"
	"github.com/marginrx/marginrx/receiver"
	"github.com/marginrx/marginrx/receiver/codebook"
	"github.com/marginrx/marginrx/receiver/framer"
)

// A section is one --section: the payload from a position of the frame on has another codebook.
type section struct {
	start int64
	name  string
	book  *codebook.Codebook
}

type sections []section

func (s *sections) add(value string) error {
	position, name, _ := strings.Cut(value, ":")
	start, err := strconv.ParseUint(position, 10, 53)
	switch {
	case err != nil || name == "":
		return errors.New("want POSITION:CODEBOOK, such as 100:qam64")
	case len(*s) > 0 && int64(start) <= (*s)[len(*s)-1].start:
		return errors.New("the sections' positions must rise")
	}
	*s = append(*s, section{start: int64(start), name: name})
	return nil
}

func (s sections) read(e *env) (err error) {
	for i := 0; i < len(s) && err == nil; i++ {
		s[i].book, err = input.Codebook(e.files, s[i].name)
	}
	return err
}

// others returns the sections' codebooks, beside a new receiver's first.
func (s sections) others(first *codebook.Codebook) (others receiver.Codebooks, err error) {
	books := []*codebook.Codebook{first}
	for _, section := range s {
		if indexOf(books, section.book) < 0 {
			books = append(books, section.book)
		}
	}
	if copy(others[:], books[1:]) < len(books)-1 {
		err = usagef("--section names %d further codebooks, and the limit is %d", len(books)-1, len(others))
	}
	return others, err
}

// numbered returns the sections with their codebooks' places among a receiver's.
func (s sections) numbered(books []*codebook.Codebook) (numbered []framer.Section, err error) {
	for _, section := range s {
		index := indexOf(books, section.book)
		if numbered = append(numbered, framer.Section{Start: section.start, Codebook: index}); index < 0 {
			err = cmp.Or(err, fmt.Errorf("--section %d:%s: the model was made without that codebook", section.start, section.name))
		}
	}
	return numbered, err
}

// codebooksOf returns a receiver's codebooks, by their numbers.
func codebooksOf(r *receiver.Receiver) []*codebook.Codebook {
	c := r.Config()
	return listCodebooks(c.Codebook, c.Others)
}

func listCodebooks(first *codebook.Codebook, others receiver.Codebooks) []*codebook.Codebook {
	return slices.DeleteFunc(append([]*codebook.Codebook{first}, others[:]...), func(book *codebook.Codebook) bool { return book == nil })
}

// indexOf returns which of books has the same codewords as book, or −1.
func indexOf(books []*codebook.Codebook, book *codebook.Codebook) int {
	return slices.IndexFunc(books, func(other *codebook.Codebook) bool {
		return other.Dim() == book.Dim() && slices.Equal(other.AppendPoints(nil), book.AppendPoints(nil))
	})
}
