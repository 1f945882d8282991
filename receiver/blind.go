package receiver

import "fmt"

// maxBlindCodewords is the largest codebook that is found with no pilots.
const maxBlindCodewords = 1024

// checkBlind refuses what Config.Blind cannot work with.
func (c *Config) checkBlind() error {
	var reason string
	switch {
	case !c.Blind:
		return nil
	case c.Learner != Auto:
		reason = "needs the auto learner"
	case c.Equalizer != NoEqualizer || c.Before != 0 || c.After != 0:
		reason = "takes no equaliser and no window: echoes need pilots"
	case c.NoPhaseLoop:
		reason = "needs the phase loop"
	case c.Dim > 2 || c.Dim < c.Codebook.Dim() || c.Dim == 2 && c.Real:
		reason = "needs one I,Q pair for each symbol, or one real for a codebook of one real"
	default:
		for _, book := range append(c.Others[:], c.Codebook) {
			if book != nil && book.Len() > maxBlindCodewords {
				return fmt.Errorf("%w of %d codewords for a blind receiver: %d need pilots", ErrLimit, maxBlindCodewords, book.Len())
			}
		}
		return nil
	}
	return fmt.Errorf("%w: a blind receiver %s", ErrSetting, reason)
}
