package paper

import (
	"encoding/binary"
	"math"

	"github.com/marginrx/marginrx/linalg"
)

// A state is a version and then the learner's fields, each a little-endian 64-bit
// word. The settings fix its length. The model file that holds it has the checksum.
const (
	stateVersion = 1
	wordBytes    = 8
)

// MaxStateSize returns the number of bytes that AppendState appends.
func (l *Learner) MaxStateSize() int {
	return len(l.backup)
}

// AppendState appends all that LoadState needs to resume exactly.
func (l *Learner) AppendState(b []byte) []byte {
	l.codec = codec{bytes: binary.LittleEndian.AppendUint64(b, stateVersion)}
	l.method.transfer(&l.codec)
	b, l.codec.bytes = l.codec.bytes, nil
	return b
}

// LoadState resumes from the state of a learner with the same settings. On an
// error the learner is unchanged.
func (l *Learner) LoadState(state []byte) error {
	if len(state) != l.MaxStateSize() || binary.LittleEndian.Uint64(state) != stateVersion {
		return errState
	}
	l.Checkpoint()
	if !l.read(state) {
		l.Rollback()
		return errState
	}
	return nil
}

// read takes in a state of the right length, and reports whether it is valid.
func (l *Learner) read(state []byte) bool {
	l.codec = codec{bytes: state[wordBytes:], reading: true}
	valid := l.method.transfer(&l.codec)
	l.codec.bytes = nil
	return valid && !l.codec.invalid
}

// codec writes or reads fields, so that one list of them serves both ways.
type codec struct {
	bytes   []byte
	reading bool
	invalid bool // a value was not finite, or a count negative
}

func (c *codec) word(v *uint64) {
	if !c.reading {
		c.bytes = binary.LittleEndian.AppendUint64(c.bytes, *v)
		return
	}
	*v, c.bytes = binary.LittleEndian.Uint64(c.bytes), c.bytes[wordBytes:]
}

func (c *codec) float(v *float64) {
	bits := math.Float64bits(*v)
	c.word(&bits)
	*v = math.Float64frombits(bits)
}

// amounts transfers values that cannot be negative.
func (c *codec) amounts(values ...*float64) {
	for _, v := range values {
		c.float(v)
		c.invalid = c.invalid || !(*v >= 0 && *v <= math.MaxFloat64)
	}
}

func (c *codec) floats(lists ...[]float64) {
	for _, list := range lists {
		for i := range list {
			c.float(&list[i])
		}
		c.invalid = c.invalid || !linalg.Finite(list)
	}
}
