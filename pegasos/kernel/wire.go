package kernel

//go:generate go run github.com/tinylib/msgp@v1.6.5 -io=false -tests=false -unexported

// The longest array is MaxPoints·MaxDim, and a map has one entry a field.
//msgp:limit arrays:262144 maps:16

type configWire struct {
	Outputs      int     `msg:"outputs"`
	Width        float64 `msg:"width"`
	Degree       int     `msg:"degree"`
	Sigma        float64 `msg:"sigma"`
	Lambda       float64 `msg:"lambda"`
	Theta        float64 `msg:"theta"`
	TheoremSteps bool    `msg:"theorem_steps"`
	Average      bool    `msg:"average"`
}

type tableWire struct {
	Config       configWire `msg:"config"`
	Inputs       int        `msg:"inputs"`
	Points       []float64  `msg:"points"`
	Coefficients []float64  `msg:"coefficients"`
	Values       []float64  `msg:"values"`
	Predictions  []float64  `msg:"predictions"`
	Steps        uint64     `msg:"steps"`
}

type regressorWire struct {
	Config    configWire `msg:"config"`
	Inputs    int        `msg:"inputs"`
	Budget    int        `msg:"budget"`
	Novelty   float64    `msg:"novelty"`
	Centres   []float64  `msg:"centres"`
	Iterate   []float64  `msg:"iterate"`
	Predictor []float64  `msg:"predictor"`
	Kappa2    float64    `msg:"kappa2"`
	Steps     uint64     `msg:"steps"`
}
