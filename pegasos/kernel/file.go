package kernel

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/marginrx/marginrx/linalg"
	"github.com/tinylib/msgp/msgp"
)

// A saved learner is a magic, a version byte, a MessagePack map, and the CRC-32 of
// all that, little-endian. Every version keeps this frame.
const (
	tableMagic     = "MRXKTAB"
	regressorMagic = "MRXKREG"
	version        = 1
	headerSize     = len(tableMagic) + 1
	checksumSize   = 4
	// maxFileSize is above that of the largest Table.
	maxFileSize = 16 << 20
)

func appendHeader(b []byte, magic string) []byte {
	return append(append(b, magic...), version)
}

// seal appends the checksum of b[start:].
func seal(b []byte, start int) []byte {
	return binary.LittleEndian.AppendUint32(b, crc32.Update(0, &checksumTable, b[start:]))
}

// checksumTable is the standard one under another address. With the standard
// address, hash/crc32 would allocate further tables during the first save.
var checksumTable = *crc32.IEEETable

// open checks the frame of a file and reads its map into wire.
func open(file []byte, magic string, wire msgp.Unmarshaler) error {
	end := len(file) - checksumSize
	switch {
	case end < headerSize || !bytes.HasPrefix(file, []byte(magic)):
		return corrupt("it does not start with a whole %s header", magic)
	case len(file) > maxFileSize:
		return corrupt("%d bytes is above the limit of %d", len(file), maxFileSize)
	case crc32.ChecksumIEEE(file[:end]) != binary.LittleEndian.Uint32(file[end:]):
		return corrupt("its checksum is wrong")
	case file[headerSize-1] > version:
		return fmt.Errorf("%w: version %d, and this release reads %d", ErrVersion, file[headerSize-1], version)
	case file[headerSize-1] == 0:
		return corrupt("there is no version 0")
	}
	rest, err := wire.UnmarshalMsg(file[headerSize:end])
	if err != nil {
		return corrupt("%v", err)
	}
	if len(rest) != 0 {
		return corrupt("%d bytes follow its end", len(rest))
	}
	return nil
}

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

// rowsOf views values as rows of that width. The result is malformed if they do
// not divide.
func rowsOf(values []float64, width int) linalg.Matrix {
	return linalg.Matrix{Rows: len(values) / max(width, 1), Cols: width, Data: values}
}

// AppendBinary appends the table's settings and state for LoadTable. It allocates
// only if b lacks the room.
func (t *Table) AppendBinary(b []byte) ([]byte, error) {
	s := t.state
	wire := tableWire{
		configWire(t.config), t.points.Cols, t.points.Data,
		s.Coefficients.Data, s.Values.Data, s.Predictions.Data, s.Steps,
	}
	out, err := wire.MarshalMsg(appendHeader(b, tableMagic))
	if err != nil {
		return b, err
	}
	return seal(out, len(b)), nil
}

// MarshalBinary returns the table's settings and state for LoadTable.
func (t *Table) MarshalBinary() ([]byte, error) {
	return t.AppendBinary(nil)
}

// LoadTable returns a saved table, which resumes where it stopped.
func LoadTable(file []byte) (*Table, error) {
	var wire tableWire
	if err := open(file, tableMagic, &wire); err != nil {
		return nil, err
	}
	t, err := NewTable(rowsOf(wire.Points, wire.Inputs), Config(wire.Config))
	if err == nil {
		n := t.config.Outputs
		err = t.SetState(State{rowsOf(wire.Coefficients, n), rowsOf(wire.Values, n), rowsOf(wire.Predictions, n), wire.Steps})
	}
	if err != nil {
		return nil, corrupt("%v", err)
	}
	return t, nil
}

// AppendBinary appends the regressor's settings and state for LoadRegressor. It
// allocates only if b lacks the room.
func (r *Regressor) AppendBinary(b []byte) ([]byte, error) {
	wire := regressorWire{
		configWire(r.config), r.centres.Cols, r.budget.Centres, r.budget.Novelty,
		r.inUse(r.centres), r.inUse(r.iterate), r.inUse(r.predictor), r.kappa2, r.steps,
	}
	out, err := wire.MarshalMsg(appendHeader(b, regressorMagic))
	if err != nil {
		return b, err
	}
	return seal(out, len(b)), nil
}

// MarshalBinary returns the regressor's settings and state for LoadRegressor.
func (r *Regressor) MarshalBinary() ([]byte, error) {
	return r.AppendBinary(nil)
}

// LoadRegressor returns a saved regressor, which resumes where it stopped.
func LoadRegressor(file []byte) (*Regressor, error) {
	var wire regressorWire
	if err := open(file, regressorMagic, &wire); err != nil {
		return nil, err
	}
	r, err := NewRegressor(wire.Inputs, Budget{wire.Budget, wire.Novelty}, Config(wire.Config))
	if err != nil {
		return nil, corrupt("%v", err)
	}
	if err := r.restoreCentres(rowsOf(wire.Centres, wire.Inputs)); err != nil {
		return nil, err
	}
	size := r.count * r.config.Outputs
	if len(wire.Iterate) != size || len(wire.Predictor) != size || !plausible(wire.Iterate) || !plausible(wire.Predictor) ||
		!(wire.Kappa2 >= 0 && wire.Kappa2 <= maxValue) {
		return nil, corrupt("its function is not finite or does not fit its centres")
	}
	copy(r.iterate.Data, wire.Iterate)
	copy(r.predictor.Data, wire.Predictor)
	r.kappa2, r.steps = wire.Kappa2, wire.Steps
	return r, nil
}

// restoreCentres rebuilds the factor, so a file cannot hold one that is wrong.
func (r *Regressor) restoreCentres(centres linalg.Matrix) error {
	if !centres.HasShape(centres.Rows, centres.Cols) {
		return corrupt("its last centre is cut short")
	}
	for i := range centres.Rows {
		// Half the novelty allows for another platform's rounding.
		self, err := r.project(centres.Row(i))
		if err != nil || !r.admit(centres.Row(i), self, r.budget.Novelty/2) {
			return corrupt("centre %d is not finite, not novel, or over the budget", i)
		}
	}
	return nil
}
