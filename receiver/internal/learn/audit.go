package learn

import "github.com/marginrx/marginrx/receiver/internal/store"

const (
	// Decisions on a wrong lattice fill their cells: in the plane, a sixth of the
	// squared distance between means. They are suspect from auditShare of it, if
	// that is also auditRatio times what the pilots show.
	auditShare, auditRatio = 0.1, 1.8

	auditSamples = 24 // of decisions and of pilots, for one comparison
	auditStrikes = 4  // comparisons in a row after which the shape is given up

	// A link that was good gets so many fresh starts, each after so many pilots
	// with many errors, before it is taken to have become poor.
	relapseRetries, relapsePilots = 2, 320
)

// audit guards against a wrong shape that the pilots cannot see, because they
// are all alike or are no codewords. Decisions would only confirm it; but they
// fit it far worse than the pilots do.
type audit struct {
	decisions, pilots average // of q, since the last comparison
	strikes           int
}

// relapse guards against a poor state that sustains itself, as when a wrong
// frequency smears a tilted noise, which in turn hides the frequency.
type relapse struct{ pilots, retries int }

func (r *relapse) layout(st *store.Store) {
	st.Part("relapse")
	st.Int("pilots", &r.pilots, relapsePilots)
	st.Int("retries", &r.retries, relapseRetries)
}

func (a *audit) layout(st *store.Store) {
	st.Part("audit")
	a.decisions.layout(st, "decisions", "decision samples")
	a.pilots.layout(st, "pilots", "pilot samples")
	st.Int("strikes", &a.strikes, auditStrikes)
}

func (e *Engine) auditSample(to *average, x *sample) {
	to.add(min(x.q, e.live.noise.metricCell().depth), 1, e.memory)
}

// failsAudit compares once there is enough to, and reports whether the shape
// should be given up. In a window such pilots lack the data's interference, and
// prove nothing.
func (e *Engine) failsAudit() bool {
	a := &e.audit
	if a.pilots.samples < auditSamples || a.decisions.samples < auditSamples || e.span > 1 {
		return false
	}
	strikes := 0
	if a.decisions.value > max(auditRatio*a.pilots.value, auditShare*e.live.noise.metricCell().depth) {
		strikes = a.strikes + 1
	}
	*a = audit{strikes: strikes % auditStrikes}
	return strikes == auditStrikes
}

// relapsed counts pilots, and reports whether the shape should be given up.
func (e *Engine) relapsed(pilots int) bool {
	r := &e.relapse
	switch {
	case e.reliable() && e.pilotErrors.samples >= errorMemory:
		*r = relapse{retries: relapseRetries}
	case r.retries > 0 && e.pilotErrors.value > vetoErrorRate:
		if r.pilots += pilots; r.pilots >= relapsePilots {
			*r = relapse{retries: r.retries - 1}
			return true
		}
	}
	return false
}
