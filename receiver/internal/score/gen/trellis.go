package main

import "math"

// The kernels of package trellis, whose vector.go describes their parameters.
const stepParams = "to n samples from words pitch fan keep"

// A step is one of them: where it finds its sample, and whether that is real.
type step struct {
	name               string
	real, source, lane bool // the sample is shared, unless each source or each lane has one
}

func (k kernels) trellis() {
	for _, s := range []step{{name: "step"}, {name: "stepReal", real: true}, {name: "stepFrom", source: true}, {name: "stepInto", lane: true}} {
		k.step(s, "Two", 2)
		k.step(s, "Four", 4)
		k.step(s, "", 0)
	}
}

// Their registers, beside dst, n and z.
const (
	row     = stride // the metrics before the step
	nextRow = to

	keep, bestKey, miss, cost, path = s0, s1, s2, s3, free
	noKey                           = free + 1
)

// step writes a kernel for a fan of 2 or 4, or with 0 for any multiple of the lanes.
func (k kernels) step(s step, suffix string, fan int) {
	k.begin(s.name+suffix+"Vector", stepParams)
	k.param(row, "from")
	k.param(counter, "keep")
	k.fill(keep, counter)
	k.integer(noKey, math.MaxInt32)
	shared := !s.source && !s.lane
	if shared {
		k.label("sample")
		k.useQuad(z, 0)
		k.splat(x, 0)
		if !s.real {
			k.splat(y, 1)
		}
		k.assign(nextRow, dst)
	}
	k.param(from, "words")
	k.param(counter, "pitch")

	k.label("tile")
	if s.lane {
		k.loadPairs(x, y, z)
		k.advance(z, 2*k.vectorSize())
	}
	k.copyVec(bestKey, noKey)
	if fan == 0 {
		k.param(inner, "fan")
		k.label("branch")
		k.branch(s, k.lanes())
		k.loop(inner, 1, "branch")
	}
	for range fan {
		k.branch(s, fan)
	}
	k.store(dst, 0, bestKey)
	k.advance(dst, k.vectorSize())
	k.loop(counter, k.lanes(), "tile")

	if shared {
		k.assign(row, nextRow)
		k.advance(z, 8)
		k.loop(n, 1, "sample")
	}
	k.ret()
}

// branch lowers bestKey by the next branch into each lane's state. The metric
// is added last, since it alone must wait for the step before.
func (k kernels) branch(s step, repeat int) {
	sources := 2 * k.vectorSize()
	k.index(at, row, from, sources)
	k.spread(path, at, repeat)
	if s.source {
		for _, v := range []vec{x, y} {
			k.advanceBy(at, n)
			k.spread(v, at, repeat)
		}
	}
	k.load(miss, from, 0)
	k.do(sub, miss, miss, x)
	k.do(mul, cost, miss, miss)
	if !s.real {
		k.load(miss, from, k.vectorSize())
		k.do(sub, miss, miss, y)
		k.do(mulAdd, cost, miss, miss)
	}
	k.do(add, path, path, cost)
	k.do(and, path, path, keep)
	k.load(miss, from, sources)
	k.do(or, path, path, miss)
	k.do(minInt, bestKey, bestKey, path)
	k.advance(from, 3*k.vectorSize())
}
