// Package bins reads and writes lists of OFDM carriers, such as -26:-1,1:26.
package bins

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/marginrx/marginrx/receiver/ofdm"
)

// QuoteAdvice is for a list that a shell has split.
const QuoteAdvice = "a list with blanks in it must be in quotes"

var (
	aroundColon = regexp.MustCompile(` ?: ?`)
	separator   = regexp.MustCompile(` ?, ?| `)
	itemParts   = regexp.MustCompile(`^([-+]?\d{1,9})(?::([-+]?\d{1,9}))?$`)
)

// Parse returns the bins of a list, in its order. Its items are single bins or ranges with both
// ends, between commas or blanks. It takes the list as a document or MATLAB has it too: with any
// dash for a minus, and in square brackets.
func Parse(list string) ([]int, error) {
	list = tidy(list)
	if list == "" || list == "=" || strings.HasSuffix(list, ",") || strings.HasSuffix(list, ":") || strings.HasPrefix(list, "[") {
		return nil, errors.New("the list breaks off; want bins such as --carriers=-26:-1,1:26, and " + QuoteAdvice)
	}
	var bins []int
	for _, item := range separator.Split(list, -1) {
		parts := itemParts.FindStringSubmatch(item)
		if parts == nil {
			return nil, fmt.Errorf("%q is not BIN or FIRST:LAST, as in -26:-1,1:26", item)
		}
		first, _ := strconv.Atoi(parts[1]) // nine digits fit
		last, err := strconv.Atoi(parts[2])
		if err != nil {
			last = first
		}
		switch {
		case last < first:
			return nil, fmt.Errorf("%s holds no bins: a range rises, as in %d:%d", item, last, first)
		case last-first >= ofdm.MaxCarriers-len(bins):
			return nil, fmt.Errorf("there are over %d carriers, which is the limit", ofdm.MaxCarriers)
		}
		for bin := first; bin <= last; bin++ {
			bins = append(bins, bin)
		}
	}
	return bins, nil
}

// tidy leaves a list with ASCII minus signs, no brackets round it, and single blanks between items alone.
func tidy(list string) string {
	list = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Dash, r) {
			return '-'
		}
		return r
	}, strings.TrimSpace(list))
	if strings.HasPrefix(list, "[") && strings.HasSuffix(list, "]") {
		list = list[1 : len(list)-1]
	}
	return aroundColon.ReplaceAllString(strings.Join(strings.Fields(list), " "), ":")
}

// Format returns the shortest list that Parse turns into bins.
func Format(bins []int) string {
	var items []string
	for len(bins) > 0 {
		run, item := 1, strconv.Itoa(bins[0])
		for run < len(bins) && bins[run] == bins[0]+run {
			run++
		}
		if run > 1 {
			item += ":" + strconv.Itoa(bins[run-1])
		}
		items, bins = append(items, item), bins[run:]
	}
	return strings.Join(items, ",")
}

// Frequencies returns bins with those in the upper half of a transform made negative. A size of 0 is no transform.
func Frequencies(bins []int, size int) []int {
	signed := make([]int, len(bins))
	for i, bin := range bins {
		if signed[i] = bin; size > 0 && 2*bin >= size {
			signed[i] -= size
		}
	}
	return signed
}
