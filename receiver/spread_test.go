package receiver_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/marginrx/marginrx/fixture"
	"github.com/marginrx/marginrx/receiver"
)

// On a settled link refreshes come in stages and contests in slices, and a save may fall between any two.
func TestSpreadWorkResumesExactly(t *testing.T) {
	const settling, frames, pilots, data = 8500, 130, 16, 48
	for name, link := range map[string]fixture.Link{
		"gaussian": benchLink(64), "phase noise": fixture.NamedLink("phase-noise"), "neighbour": qamLink(4, plus(0.2, fixture.QAM(4), 0.45)),
	} {
		samples, sent := draw(link, 1, settling+frames*(pilots+data))
		whole := newFor(link)
		check(t, whole.Observe(samples[:2*settling], sent[:settling]))
		r := must(receiver.Load(saved(whole)))
		for at := settling; at < len(sent); at += pilots + data {
			var llr [2][8 * data]float32
			for i, each := range []*receiver.Receiver{whole, r} {
				check(t, each.Observe(samples[2*at:][:2*pilots], sent[at:][:pilots]))
				must(each.TrackSoft(llr[i][:], samples[2*(at+pilots):][:2*data]))
			}
			file := saved(r)
			if !slices.Equal(llr[0][:], llr[1][:]) || !bytes.Equal(file, saved(whole)) {
				t.Fatalf("%s: saving and loading changed the soft bits or the state, by symbol %d", name, at)
			}
			r = must(receiver.Load(file))
		}
	}
}
