package linalg

// The products here sum as Dot does, but take four rows at once, which then share
// the loads of the other vector, and no addition waits for the last.

// MulVec sets dst, which must not be x, to m·x.
func (m Matrix) MulVec(dst, x []float64) {
	i, n, rest := 0, m.Cols, m.Data
	for ; i+4 <= len(dst) && uint(n) <= uint(len(x)) && n <= len(rest)/4; i, rest = i+4, rest[4*n:] {
		dst[i], dst[i+1], dst[i+2], dst[i+3] = dot4(x[:n], rest, rest[n:], rest[2*n:], rest[3*n:])
	}
	for ; i < len(dst) && uint(n) <= uint(len(rest)); i, rest = i+1, rest[n:] {
		dst[i] = Dot(rest[:n], x)
	}
}

// MulTransposed sets m, which must be neither of them, to a·bᵀ. If the shapes do not
// agree, it leaves m alone.
func (m Matrix) MulTransposed(a, b Matrix) {
	if m.HasShape(a.Rows, b.Rows) && a.HasShape(m.Rows, b.Cols) && b.HasShape(m.Cols, a.Cols) {
		multiply(m.Data, a.Data, b.Data, m.Cols, a.Cols, false)
	}
}

// mulSymmetric is MulTransposed for a product that is symmetric, at about half the cost.
func (m Matrix) mulSymmetric(a, b Matrix) {
	multiply(m.Data, a.Data, b.Data, m.Cols, a.Cols, true)
	m.Mirror()
}

// multiply sets dst, which has cols columns, to a·bᵀ, for an a and b of n columns. If
// only the lower triangle is wanted, it may skip entries above that.
func multiply(dst, a, b []float64, cols, n int, lower bool) {
	for j := 0; j < cols; {
		from, at := 0, j
		if lower {
			from, at = j*n, j*cols+j
		}
		b0 := b[j*n:][:n]
		if j+4 > cols {
			for ; at < len(dst); from, at = from+n, at+cols {
				dst[at] = Dot(b0, a[from:])
			}
			j++
			continue
		}
		b1, b2, b3 := b[(j+1)*n:][:n], b[(j+2)*n:][:n], b[(j+3)*n:][:n]
		for ; at < len(dst); from, at = from+n, at+cols {
			s0, s1, s2, s3 := dot4(a[from:from+n], b0, b1, b2, b3)
			out := dst[at : at+4 : at+4]
			out[0], out[1], out[2], out[3] = s0, s1, s2, s3
		}
		j += 4
	}
}

func dot4(x, a, b, c, d []float64) (xa, xb, xc, xd float64) {
	a, b, c, d = a[:len(x)], b[:len(x)], c[:len(x)], d[:len(x)]
	for k, v := range x {
		xa, xb, xc, xd = xa+v*a[k], xb+v*b[k], xc+v*c[k], xd+v*d[k]
	}
	return xa, xb, xc, xd
}
