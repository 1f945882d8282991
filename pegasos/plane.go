package pegasos

// This file is the fast path of a step for I,Q samples and codewords. It does what
// additive.step and nonlinear.step do, on matrices that stay in registers.

// planeHinges sums the terms of a batch that lie inside the margin.
type planeHinges struct {
	h       matrix2    // y·δᵀ
	k       symmetric2 // xxᵀ − x′x′ᵀ
	s       matrix2    // a·δᵀ
	samples float64
}

// stepPlane is stepBlocks in the plane.
func (l *Learner) stepPlane(batch []sample, moving stage, t float64) error {
	hinges, x := planeHinges{samples: float64(len(batch))}, l.config.Codebook.Data
	for i := range batch {
		s := &batch[i]
		if moving&stageH != 0 {
			l.addRivals(&hinges, pointAt(s.y, 0), s.sent)
		}
		if moving&stageS != 0 {
			l.addPair(&hinges, l.noiseInPlane(pointAt(s.y, 0), s.sent), pointAt(x, s.p).minus(pointAt(x, s.q)))
		}
	}
	return l.descendPlane(&hinges, moving, t)
}

// observePlane is Observe in the plane. It draws the same pairs, and stores none.
func (l *Learner) observePlane(y point, sent int) error {
	hinges, x, random := planeHinges{samples: 1}, l.config.Codebook.Data, l.now.random
	if l.nonlinear != nil {
		l.addRivals(&hinges, y, sent)
	}
	switch {
	case l.additive == nil:
		random = random.skipped(1)
	case l.config.Batch == 1:
		p, q := pairOf(random.next(), len(x)/2)
		l.addPair(&hinges, l.noiseInPlane(y, sent), pointAt(x, p).minus(pointAt(x, q)))
	default:
		random = l.addPairs(&hinges, l.noiseInPlane(y, sent), random)
	}
	return l.keep(random, l.descendPlane(&hinges, l.stages(), l.now.time()))
}

// addRivals adds a sample's terms of (29) and (30). The sent codeword counts as its
// own rival, with δ = 0.
func (l *Learner) addRivals(hinges *planeHinges, y point, sent int) {
	codebook, k := l.config.Codebook.Data, matrixOf(l.now.k.Data)
	linear, own := matrixOf(l.now.h.Data).transposed().times(y), pointAt(codebook, sent)
	diagonal, cross := k.symmetricPart(0.5).scaled(-0.5).parts()
	list, count, score := l.nonlinear.chosen, 0, quadratic(diagonal, cross, linear, own)
	for j := 1; j < len(codebook); j += 2 {
		list[count] = int32(j / 2)
		count += oneIf(score-quadratic(diagonal, cross, linear, point{codebook[j-1], codebook[j]}) < 1)
	}
	var sum point
	var xx, xy, yy float64
	for _, j := range list[:count] {
		x := pointAt(codebook, int(j))
		sum, xx, xy, yy = sum.plus(x), xx+x.x*x.x, xy+x.x*x.y, yy+x.y*x.y
	}
	rivals := float64(count)
	hinges.h = hinges.h.plusOuter(y, point{rivals*own.x - sum.x, rivals*own.y - sum.y})
	hinges.k = hinges.k.plus(1, symmetric2{-xx, -xy, -yy}.plusSquare(rivals, own))
}

func (l *Learner) noiseInPlane(y point, sent int) point {
	if sent == Noise {
		return y
	}
	return y.minus(l.now.throughPlane(pointAt(l.config.Codebook.Data, sent)))
}

func (it *iterate) throughPlane(x point) point {
	if len(it.h.Data) == 4 {
		return times(it.h.Data, x)
	}
	return x
}

// addPair adds the term of (27) for a noise vector and a difference of codewords.
func (l *Learner) addPair(hinges *planeHinges, noise, difference point) {
	delta, half := l.now.throughPlane(difference), l.config.TrainSNR/2
	if a := (point{noise.x + half*delta.x, noise.y + half*delta.y}); a.dot(times(l.now.s.Data, delta)) < 1 {
		hinges.s = hinges.s.plusOuter(a, delta)
	}
}

// addPairs is addPair on a batch of random pairs. For one noise vector, the margin
// is a quadratic in the difference, and needs no H.
func (l *Learner) addPairs(hinges *planeHinges, noise point, random generator) generator {
	x, h := l.config.Codebook.Data, matrix2{1, 0, 0, 1}
	if l.config.hasH() {
		h = matrixOf(l.now.h.Data)
	}
	sh := matrixOf(l.now.s.Data).product(h)
	linear, square := sh.transposed().times(noise), h.transposed().product(sh).symmetricPart(0.5).scaled(l.config.TrainSNR/2)
	if square.reach(linear) < l.additive.gap { // as for most samples: no pair is inside the margin
		return random.skipped(l.config.Batch)
	}
	diagonal, cross := square.parts()
	var sum point
	var squares symmetric2
	for range l.config.Batch {
		p, q := pairOf(random.next(), len(x)/2)
		if d := pointAt(x, p).minus(pointAt(x, q)); quadratic(diagonal, cross, linear, d) < 1 {
			sum, squares = sum.plus(d), squares.plusSquare(1, d)
		}
	}
	share := 1 / float64(l.config.Batch)
	hinges.s = h.product(squares.scaled(share*l.config.TrainSNR/2).full()).
		plusOuter(noise, point{share * sum.x, share * sum.y}).product(h.transposed())
	return random
}

// descendPlane steps and projects the moving blocks, or changes nothing.
func (l *Learner) descendPlane(hinges *planeHinges, moving stage, t float64) error {
	if moving&stageH != 0 {
		if err := l.descendH(hinges, t); err != nil {
			return err
		}
	}
	if moving&stageS != 0 {
		if err := l.descendS(hinges, t); err != nil {
			return err
		}
	}
	if moving&stageH != 0 {
		matrixOf(l.next.h.Data).store(l.now.h.Data)
		matrixOf(l.next.k.Data).store(l.now.k.Data)
	}
	return nil
}

func (l *Learner) descendH(hinges *planeHinges, t float64) error {
	c, h, k := &l.config, matrixOf(l.now.h.Data), matrixOf(l.now.k.Data)
	rateH, rateK := c.rates(t)
	weight := 1 / (hinges.samples * float64(c.Codebook.Rows-1))
	h.plus(-2*c.LambdaH*rateH, l.partition.pullInPlane(h.rows())).plus(weight*rateH, hinges.h).store(l.next.h.Data)
	move := l.partition.pullInPlane(k.rows()).plus(weight/(4*c.LambdaK), hinges.k.full()) // the gradient over 2λ
	k.lower().plus(-2*c.LambdaK*rateK, move.symmetricPart(c.offDiagonal())).full().store(l.next.k.Data)
	return l.nonlinear.gram.Project(l.next.h, l.next.k)
}

func (l *Learner) descendS(hinges *planeHinges, t float64) error {
	c, s := &l.config, matrixOf(l.now.s.Data)
	var pull matrix2 // the regulariser's gradient over 2λ
	if c.hasH() {
		h := matrixOf(l.now.h.Data)
		pull = l.partition.pullInPlane(s.product(h).rows()).product(h.transposed())
		t = c.calmTime(t, l.partition.pullInPlane(h.rows()).dot(h))
	} else {
		pull = l.partition.pullInPlane(s.rows())
	}
	rate := 1 / (c.Lambda * t * hinges.samples)
	move := hinges.s.plus(-2*c.Lambda*hinges.samples, pull)
	next := s.lower().plus(rate, move.symmetricPart(c.offDiagonal()))
	if !next.definite() {
		next.full().store(l.next.s.Data)
		if err := l.additive.psd.Project(l.next.s); err != nil {
			return err
		}
		next = matrixOf(l.next.s.Data).lower()
	}
	next.full().store(l.now.s.Data)
	return nil
}

// pullInPlane returns m·Σ η·δδᵀ over the δ of each group that maximises ‖mδ‖. That is
// half the regulariser's gradient. m is given by its rows.
func (p *partition) pullInPlane(top, bottom point) matrix2 {
	var widest, image point
	longest := -1.0
	for _, delta := range p.corners {
		if v := (point{top.dot(delta), bottom.dot(delta)}); v.dot(v) > longest {
			longest, widest, image = v.dot(v), delta, v
		}
	}
	left, right := pointAt(p.moment.Data, 0), pointAt(p.moment.Data, 1)
	widest = point{p.restWeight * widest.x, p.restWeight * widest.y}
	return matrix2{
		top.dot(left) + image.x*widest.x, top.dot(right) + image.x*widest.y,
		bottom.dot(left) + image.y*widest.x, bottom.dot(right) + image.y*widest.y,
	}
}
