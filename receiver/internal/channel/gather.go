package channel

// gather adds a run of codewords to the normal equations of the gain and the first n features: to their
// lower triangle. It takes four at a time, which saves most of the stores.
func (c *Channel) gather(normal, effects []float64, from, to, n int) {
	b := c.basis
	if n == 3 && b.planar() {
		c.gatherAffine(normal, effects, from, to)
		return
	}
	for j := from; j < to; {
		var weights, shares [4]float64
		labels, found := [4]int{}, 0
		for ; j < to && found < len(labels); j++ {
			if c.weight[j] > 0 {
				labels[found], weights[found], shares[found] = j, c.weight[j], 1
				found++
			}
		}
		f0, f1, f2, f3 := b.of(labels[0]), b.of(labels[1]), b.of(labels[2]), b.of(labels[3])
		for i := 0; i < len(f0); i++ {
			if i == n {
				i = b.count
			}
			row, own := normal[i*len(f0):][:len(f0)], [4]float64{weights[0] * f0[i], weights[1] * f1[i], weights[2] * f2[i], weights[3] * f3[i]}
			if addFour(row[:min(i+1, n)], &own, f0, f1, f2, f3); i >= n {
				addFour(row[b.count:i+1], &own, f0[b.count:], f1[b.count:], f2[b.count:], f3[b.count:])
			}
		}
		for d := range c.dim {
			sum := func(k int) float64 { return shares[k] * c.sums[labels[k]*c.dim+d] }
			s0, s1, s2, s3 := sum(0), sum(1), sum(2), sum(3)
			for i := 0; i < len(f0); i++ {
				if i == n {
					i = b.count
				}
				effects[i*c.dim+d] += s0*f0[i] + s1*f1[i] + (s2*f2[i] + s3*f3[i])
			}
		}
	}
}

// addFour adds four rows to dst, by their weights.
func addFour(dst []float64, weights *[4]float64, a, b, c, d []float64) {
	a, b, c, d = a[:len(dst)], b[:len(dst)], c[:len(dst)], d[:len(dst)]
	p, q, r, s := weights[0], weights[1], weights[2], weights[3]
	for k := range dst {
		dst[k] += p*a[k] + q*b[k] + (r*c[k] + s*d[k])
	}
}

// gatherAffine is gather for the first three features in the plane.
func (c *Channel) gatherAffine(normal, effects []float64, from, to int) {
	var gram [15]float64
	var cross [10]float64
	b := c.basis
	for j := from; j < to; j++ {
		row, w, y, x := b.of(j), c.weight[j], c.sums[2*j+1], c.sums[2*j]
		f, point := (*[3]float64)(row), (*[2]float64)(row[b.count:])
		one, u, v, p, q := f[0], f[1], f[2], point[0], point[1]
		wone, wu, wv, wp, wq := w*one, w*u, w*v, w*p, w*q
		gram[0] += wone * one
		gram[1], gram[2] = gram[1]+wu*one, gram[2]+wu*u
		gram[3], gram[4], gram[5] = gram[3]+wv*one, gram[4]+wv*u, gram[5]+wv*v
		gram[6], gram[7], gram[8], gram[9] = gram[6]+wp*one, gram[7]+wp*u, gram[8]+wp*v, gram[9]+wp*p
		gram[10], gram[11], gram[12], gram[13], gram[14] = gram[10]+wq*one, gram[11]+wq*u, gram[12]+wq*v, gram[13]+wq*p, gram[14]+wq*q
		cross[0], cross[2], cross[4], cross[6], cross[8] = cross[0]+one*x, cross[2]+u*x, cross[4]+v*x, cross[6]+p*x, cross[8]+q*x
		cross[1], cross[3], cross[5], cross[7], cross[9] = cross[1]+one*y, cross[3]+u*y, cross[5]+v*y, cross[7]+p*y, cross[9]+q*y
	}
	places := [5]int{0, 1, 2, b.count, b.count + 1}
	for i, row := range places {
		for k, column := range places[:i+1] {
			normal[row*b.width+column] += gram[i*(i+1)/2+k]
		}
		effects[2*row], effects[2*row+1] = effects[2*row]+cross[2*i], effects[2*row+1]+cross[2*i+1]
	}
}
