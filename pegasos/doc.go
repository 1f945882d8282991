// Package pegasos learns nearest-neighbour channel decoders by Algorithm 1 of
// "Learning Maximum Margin Channel Decoders" (Tsvieli and Weinberger), whose
// equation numbers the comments use.
//
// A decoder picks the codeword x that minimises (Hx − y)ᵀS(Hx − y). A [Learner]
// finds S, H or both by stochastic sub-gradient steps on a regularised hinge
// loss: over a data set with [Learner.Train] or [Learner.Step], or online with
// [Learner.Observe].
//
// The algorithm is the paper's, and so is its need for a λ and a scale that suit
// the link. A [Refiner] needs neither: it takes the same steps from a whitened
// start, and is the margin step of package receiver's default learner.
//
// Only the constructors and [Monomials] allocate. A call that returns an error
// leaves the learner as it was. A learner serves one goroutine at a time.
package pegasos
