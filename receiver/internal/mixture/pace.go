package mixture

import "github.com/marginrx/marginrx/receiver/internal/store"

const (
	// For so many pilots after a start or a change, any sign is urgent, and so is a contest after the first.
	youngNoise, youngMixture = 2 * ringSize, 9 * ringSize / 2
	// Later a sign must come to sureDeviations, or show again after a ring of further pilots.
	sureDeviations = 6
	// The noise has crept away from that of the last contest if its energy differs by creptDeviations or,
	// with no mixture, if a sign has grown by that many and by creptShare.
	creptDeviations, creptShare = 3.0, 0.2

	// A contest that is not urgent makes so many terms for each pilot, which takes about as long as
	// learning from the pilot does.
	termsAPilot = 80
)

// An urgency says how soon a contest is to be held.
type urgency int

const (
	notYet urgency = iota
	slowly         // it reviews what an earlier one found
	atOnce
)

// pace decides how urgent a contest is. A whole one takes as long as tens of thousands of pilots, so
// it is hurried only if it is likely to find something.
type pace struct {
	heard    float64 // pilots since the start or the change, up to youngMixture
	doubted  float64 // those until a marginal sign is looked at again, plus 1; 0 if there is none
	answered bool    // the signs have had a contest, and have not gone since

	energy       moments // the residuals', in octaves
	energyThen   moments // at the last contest
	strengthThen float64
}

func (p *pace) layout(st *store.Store) {
	st.Float("heard", &p.heard)
	st.Float("doubted", &p.doubted)
	st.Bool("answered", &p.answered)
	store.Struct(st, "energy", &p.energy)
	store.Struct(st, "energy then", &p.energyThen)
	st.Float("strength then", &p.strengthThen)
}

// hear counts so many pilots.
func (p *pace) hear(pilots float64) {
	if p.heard = min(p.heard+pilots, youngMixture); p.doubted > 0 {
		p.doubted = max(p.doubted-pilots, 1)
	}
}

// answer notes the noise that a contest is held on, and whether that settles its signs.
func (l *Learner) answer(settles bool) {
	p := &l.pace
	p.doubted, p.answered, p.energyThen, p.strengthThen = 0, settles, p.energy, l.strength()
}

// crept reports whether the noise is no longer that of the last contest, though it never jumped.
func (l *Learner) crept() bool {
	p := &l.pace
	return p.energy.differs(&p.energyThen, creptDeviations) ||
		!l.Active() && l.strength() > (1+creptShare)*p.strengthThen+creptDeviations
}

// urgency returns that of a contest now, if the last was long enough ago.
func (l *Learner) urgency() urgency {
	p, deviations := &l.pace, streamDeviations
	if l.ring.len <= youngRing {
		deviations = blockDeviations
	}
	switch {
	case !l.calledBy(deviations):
		if p.answered = p.answered && l.calledBy(blockDeviations); p.doubted == 1 {
			p.doubted = 0
		}
		return notYet
	case p.heard < youngNoise || (l.Active() || p.answered) && p.heard < youngMixture:
		return atOnce
	case l.Active() || p.answered:
		if l.crept() {
			return atOnce
		}
		return slowly
	case p.doubted == 1 || l.strength() > sureDeviations || l.signs.weak(sureDeviations):
		return atOnce
	case p.doubted == 0:
		p.doubted = ringSize + 1
	}
	return notYet
}

// hurry goes on with an urgent contest by about one model on a full ring.
func (l *Learner) hurry() {
	for c, work := &l.contest, 0; work < ringSize && c.next < len(menu); work += c.judged {
		l.try()
	}
}

// creep goes on with any other as far as the pilots have paid for, and one slice more.
func (l *Learner) creep() {
	for c := &l.contest; c.owed <= 0 && c.next < len(menu); {
		c.owed += l.slice()
	}
}
