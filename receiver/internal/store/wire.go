package store

//go:generate go run github.com/tinylib/msgp@v1.6.5 -io=false -tests=false -unexported

//msgp:limit arrays:524288 maps:8
//msgp:tuple floatsWire samplesWire symbolsWire countWire

// stateWire is a store as it is saved. Every value carries its name, so that a
// later release can migrate it.
type stateWire struct {
	Floats  []floatsWire  `msg:"floats"`
	Samples []samplesWire `msg:"samples"`
	Symbols []symbolsWire `msg:"symbols"`
	Counts  []countWire   `msg:"counts"`
}

type floatsWire struct {
	Part, Name string
	Values     []float64
}

type samplesWire struct {
	Part, Name string
	Values     []float32
}

type symbolsWire struct {
	Part, Name string
	Values     []uint16
}

type countWire struct {
	Part, Name string
	Value      uint64
}
