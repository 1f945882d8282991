package score

import "math"

// negligible is the ratio of two terms, in nats, from which a distant vector's
// sum leaves out the lesser.
const negligible = 10

// Hard writes the symbol with the greatest posterior, the floor left out, for
// each of len(dst) vectors; the lower one in a tie. With several components it
// may take a symbol up to 0.031 nats short of the best. Vectors and the result
// are as for Table.Scan.
func (t *MixtureTable) Hard(dst []uint16, samples []float32, stride int) (skipped int) {
	for at := 0; at < len(dst); {
		n := nextChunk(len(dst) - at)
		bad := t.intake.take(samples[at*stride:], stride, n, t.vector)
		out := dst[at : at+n]
		if n < tile {
			t.hardColumns(t.tailHard[:])
			copy(out, t.tailHard[:])
		} else {
			t.hardColumns(out)
		}
		for _, i := range bad {
			out[i] = 0
		}
		for i, symbol := range out {
			if symbol == distant {
				out[i] = t.hardDistant(i)
			}
		}
		skipped += len(bad)
		at += n
	}
	return skipped
}

// hardColumns decides the leading columns of the intake, which are whole tiles.
func (t *MixtureTable) hardColumns(dst []uint16) {
	for at := 0; at < len(dst); at += t.batch {
		n := min(t.batch, len(dst)-at)
		t.sum(at, n)
		t.greatest(dst[at:][:n])
	}
}

// hardDistant decides a column in the log domain, where nothing underflows.
func (t *MixtureTable) hardDistant(column int) uint16 {
	padded := 4 * t.groupCount()
	logs, terms := t.work[:t.m], t.precise[:padded]
	clear(logs)
	for k := range t.ranks {
		c := t.component(k)
		exponents(terms, &c, t.intake.z[:t.width()], column, float64(t.slope), t.precise[padded:])
		for j, sum := range logs {
			logs[j] = terms[j] / perNat
			if k > 0 {
				logs[j] = addLogs(sum, logs[j])
			}
		}
	}
	best := 0
	for j, sum := range logs {
		if sum > logs[best] {
			best = j
		}
	}
	return uint16(best)
}

// addLogs returns ln(eᵃ + eᵇ).
func addLogs(a, b float64) float64 {
	if b > a {
		a, b = b, a
	}
	if a-b < negligible {
		a += math.Log1p(math.Exp(b - a))
	}
	return a
}

// Soft writes the soft bits of len(dst)/log2(m) vectors, most significant
// first: scale times the logarithm of the posterior odds that the bit is set,
// to within 0.05, and then held within ±clip. The sums take in every codeword,
// every component and the floor. m must be a power of two. Vectors and the
// result are as for Table.Soft.
func (t *MixtureTable) Soft(dst, samples []float32, stride int, scale, clip float32) (skipped int) {
	clip = bounded(math.Abs(float64(clip)))
	limits := quad{bounded(float64(scale) / (4 * perNat)), -clip, clip, math.Sqrt2}
	for at, count := 0, len(dst)/t.bits; at < count; {
		n := nextChunk(count - at)
		bad := t.intake.take(samples[at*stride:], stride, n, t.vector)
		out := dst[at*t.bits : (at+n)*t.bits]
		if n < tile {
			t.softColumns(t.tailSoft, tile, &limits)
			copy(out, t.tailSoft)
		} else {
			t.softColumns(out, n, &limits)
		}
		for _, i := range bad {
			clear(out[int(i)*t.bits:][:t.bits])
		}
		skipped += len(bad)
		at += n
	}
	return skipped
}

// softColumns is hardColumns for the soft bits of count columns.
func (t *MixtureTable) softColumns(dst []float32, count int, limits *quad) {
	for at := 0; at < count; at += t.batch {
		n := min(t.batch, count-at)
		t.sum(at, n)
		t.odds(dst[at*t.bits:][:n*t.bits], n, limits)
	}
}
