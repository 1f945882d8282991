package receiver

//go:generate go run github.com/tinylib/msgp@v1.6.5 -io=false -tests=false -unexported

//msgp:limit arrays:262144 maps:64

// modelWire is the model section of a file, whose keys are for good. It is of format 2 if it
// has a mixture, an equaliser or further codebooks, or is blind, and else of format 1.
type modelWire struct {
	Codebook    string    `msg:"codebook"` // its name, if it has one
	CodeDim     int       `msg:"code_dim"`
	Points      []float64 `msg:"points"`
	Dim         int       `msg:"dim"`
	Before      int       `msg:"before"`
	After       int       `msg:"after"`
	Real        bool      `msg:"real"`
	Learner     string    `msg:"learner"`
	Memory      int       `msg:"memory"`
	NoPhaseLoop bool      `msg:"no_phase_loop"`
	Seed        uint64    `msg:"seed"`
	Invert      bool      `msg:"invert"`
	Int8Scale   float32   `msg:"int8_scale"`

	Margin marginWire `msg:"margin"`
	Kernel kernelWire `msg:"kernel"`

	Trained       bool      `msg:"trained"`
	Means         []float64 `msg:"means"`
	Precision     []float64 `msg:"precision"`
	SoftScale     float64   `msg:"soft_scale"`
	SoftClip      float64   `msg:"soft_clip"`
	MeansKind     string    `msg:"means_kind"`
	PrecisionKind string    `msg:"precision_kind"`
	Pilots        uint64    `msg:"pilots"`
	ErrorRate     float64   `msg:"error_rate"`
	TrainSNR      float64   `msg:"train_snr"`

	Components int            `msg:"components,omitempty"`
	Mixture    *mixtureWire   `msg:"mixture,omitempty"`
	Equalizer  *equalizerWire `msg:"equalizer,omitempty"`
	Others     []codebookWire `msg:"others,omitempty"`
	InUse      int            `msg:"in_use,omitempty"`
	Blind      bool           `msg:"blind,omitempty"`
}

type codebookWire struct {
	Codebook string    `msg:"codebook"`
	Points   []float64 `msg:"points"`
}

// equalizerWire holds complex numbers as two floats each. It has no structure while the plain
// demapper decodes.
type equalizerWire struct {
	Kind   string `msg:"kind"`
	States int    `msg:"states"`
	Delay  int    `msg:"delay"`

	Structure string     `msg:"structure"`
	Filter    []float64  `msg:"filter"`
	Bias      [2]float64 `msg:"bias"`
	Aim       [2]float64 `msg:"aim"`
	Shrink    float64    `msg:"shrink"`
	Feedback  []float64  `msg:"feedback"`
	Memory    int        `msg:"memory"`
	Bends     []float64  `msg:"bends"`
	Response  []float64  `msg:"response"`
	Noise     float64    `msg:"noise"`
	SoftScale float64    `msg:"soft_scale"`
	SoftClip  float64    `msg:"soft_clip"`
	Pilots    uint64     `msg:"pilots"`
	ErrorRate float64    `msg:"error_rate"`
}

type mixtureWire struct {
	Form        string        `msg:"form"`
	Shares      []float64     `msg:"shares"`
	Offsets     []float64     `msg:"offsets"`
	Covariances []float64     `msg:"covariances"`
	Terms       [2][3]float64 `msg:"terms"`
	Outliers    float64       `msg:"outliers"`
	LogFlat     float64       `msg:"log_flat"`
	Shaping     float64       `msg:"shaping"`
}

type marginWire struct {
	Lambda       float64 `msg:"lambda"`
	LambdaK      float64 `msg:"lambda_k"`
	SharedStep   bool    `msg:"shared_step"`
	Frobenius    bool    `msg:"frobenius"`
	Steps        int     `msg:"steps"`
	Batch        int     `msg:"batch"`
	TrainSNR     float64 `msg:"train_snr"`
	AutoTrainSNR bool    `msg:"auto_train_snr"`
	LastIterate  bool    `msg:"last_iterate"`
	Degree       int     `msg:"degree"`
}

type kernelWire struct {
	Width        float64 `msg:"width"`
	Degree       int     `msg:"degree"`
	Sigma        float64 `msg:"sigma"`
	Lambda       float64 `msg:"lambda"`
	Theta        float64 `msg:"theta"`
	TheoremSteps bool    `msg:"theorem_steps"`
	Passes       int     `msg:"passes"`
}
