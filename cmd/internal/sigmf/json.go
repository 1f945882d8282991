package sigmf

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
)

// A whole is an integer. JSON has one type of number, so it may be written as 2.0 or 1e6.
type whole int64

func (w *whole) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*int64)(w)); err == nil {
		return nil
	}
	var x float64
	if err := json.Unmarshal(data, &x); err != nil {
		return err
	}
	if x != math.Trunc(x) || math.Abs(x) >= 1<<63 {
		return &json.UnmarshalTypeError{Value: "number " + string(data), Type: reflect.TypeFor[whole]()}
	}
	*w = whole(x)
	return nil
}

type capture struct {
	Start       whole `json:"core:sample_start"`
	HeaderBytes whole `json:"core:header_bytes,omitempty"`
}

// captures keeps the first segment and those with a header. The others change
// nothing, and a file can hold millions.
type captures []capture

func (c *captures) UnmarshalJSON(data []byte) error {
	*c = make(captures, 0, 1+bytes.Count(data, []byte("core:header_bytes")))
	return eachElement(data, func(next capture) error {
		if next.Start < 0 || next.HeaderBytes < 0 || len(*c) > 0 && next.Start < (*c)[len(*c)-1].Start {
			return errors.New("the captures are not sorted by core:sample_start, or hold a negative number")
		}
		if len(*c) == 0 || next.HeaderBytes > 0 {
			*c = append(*c, next)
		}
		return nil
	})
}

// An unknownExtension is the first extension that a reader must understand, other
// than the specification's own, which only describe the samples.
type unknownExtension struct {
	found bool
	name  string
}

func (u *unknownExtension) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return nil // before version 1.0 this was an object, with no such rule
	}
	descriptive := []string{"adsb", "antenna", "capture_details", "signal", "spatial", "traceability", "wifi"}
	return eachElement(data, func(e struct {
		Name     string `json:"name"`
		Optional *bool  `json:"optional"`
	},
	) error {
		if !u.found && e.Optional != nil && !*e.Optional && !slices.Contains(descriptive, e.Name) {
			u.found, u.name = true, e.Name
		}
		return nil
	})
}

// eachElement visits a JSON array's elements, holding one at a time.
func eachElement[T any](array []byte, visit func(T) error) error {
	decoder := json.NewDecoder(bytes.NewReader(array))
	if open, err := decoder.Token(); err != nil || open != json.Delim('[') && open != nil {
		return errors.New("captures must be an array")
	}
	for decoder.More() {
		var element T
		if err := decoder.Decode(&element); err != nil {
			return err
		}
		if err := visit(element); err != nil {
			return err
		}
	}
	return nil
}
