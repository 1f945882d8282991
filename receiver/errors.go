package receiver

import (
	"errors"

	"github.com/marginrx/marginrx/receiver/internal/envelope"
	"github.com/marginrx/marginrx/receiver/internal/learn"
	"github.com/marginrx/marginrx/receiver/internal/paper"
)

// Methods return these errors as they are, since they must not allocate.
// Constructors wrap them with the details.
var (
	// ErrShortBuffer means that dst cannot hold the result. Nothing was written.
	ErrShortBuffer = errors.New("the output buffer is too short")
	// ErrPartialVector means that the samples or points end inside a vector.
	ErrPartialVector = errors.New("the samples end inside a vector")
	// ErrLength means that there is not one symbol, point or weight for each
	// vector that has its whole window.
	ErrLength = errors.New("the samples and their pilots or weights differ in number")
	// ErrSymbol means that a sent symbol is outside the codebook.
	ErrSymbol = errors.New("a sent symbol is outside the codebook")
	// ErrNotFinite means that a sent point is NaN or infinite. Such samples are
	// no error: they are skipped and counted.
	ErrNotFinite = errors.New("a sent point is not finite")
	// ErrTooFewPilots means that too few pilots with finite samples were given.
	ErrTooFewPilots = learn.ErrTooFewPilots
	// ErrNoSignal means that the samples do not depend on the pilots.
	ErrNoSignal = learn.ErrNoSignal
	// ErrUntrained means that the call needs a model, and none has been learned.
	ErrUntrained = errors.New("the receiver has learned no model yet")
	// ErrNotBinary means that soft bits were asked of a codebook whose size is
	// not a power of two.
	ErrNotBinary = errors.New("soft bits need a codebook whose size is a power of two")
	// ErrNotIQ means that a complex gain was asked of vectors that are not I,Q pairs.
	ErrNotIQ = errors.New("a complex gain needs vectors of I,Q pairs")
	// ErrUnsupported means that this learner, or a receiver of these dimensions,
	// cannot learn from such input.
	ErrUnsupported = paper.ErrUnsupported
	// ErrDiverged means that a named learner's steps ran away; a larger λ helps.
	ErrDiverged = paper.ErrDiverged
	// ErrFrozen means that a frozen receiver was asked to train, align or retune.
	ErrFrozen = errors.New("the receiver is frozen")
	// ErrShape means that a Model or Decoder was made for other dimensions.
	ErrShape = errors.New("the model or decoder has other dimensions")
	// ErrSetting means that a setting is out of range or does not apply.
	ErrSetting = errors.New("invalid setting")
	// ErrLimit means that something is larger than the limits allow.
	ErrLimit = envelope.ErrLimit
	// ErrCorrupt means that the bytes are not an intact model.
	ErrCorrupt = envelope.ErrCorrupt
	// ErrVersion means that a model was saved by a newer release.
	ErrVersion = envelope.ErrVersion
)
