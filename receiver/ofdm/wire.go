package ofdm

//go:generate go run github.com/tinylib/msgp@v1.6.5 -io=false -tests=false -unexported

//msgp:limit arrays:32768 maps:64

// modelWire is the settings of a file, whose keys are for good. What was learned follows it.
type modelWire struct {
	Codebooks   []codebookWire `msg:"codebooks"`
	Bins        []int32        `msg:"bins"`
	FFT         int            `msg:"fft"`
	Shifted     bool           `msg:"shifted"`
	PayloadOnly bool           `msg:"payload_only"`
	NoAmplifier bool           `msg:"no_amplifier"`
	Invert      bool           `msg:"invert"`
	Int8Scale   float32        `msg:"int8_scale"`
}

type codebookWire struct {
	Name   string    `msg:"name"`
	Points []float64 `msg:"points"`
}
