package linalg

// dotRows sets each dst[i] to the inner product of x with the values that start at
// rows[i·stride]. It sums as Dot does, but four rows at once, so that they share the
// loads of x and no addition waits for the last.
func dotRows(dst, rows []float64, stride int, x []float64) {
	i, at := 0, 0
	for ; i+4 <= len(dst); i, at = i+4, at+4*stride {
		out := (*[4]float64)(dst[i:])
		out[0], out[1], out[2], out[3] = dot4(x, rows[at:], rows[at+stride:], rows[at+2*stride:], rows[at+3*stride:])
	}
	for ; i < len(dst); i, at = i+1, at+stride {
		dst[i] = Dot(x, rows[at:])
	}
}

func dot4(x, a, b, c, d []float64) (xa, xb, xc, xd float64) {
	a, b, c, d = a[:len(x)], b[:len(x)], c[:len(x)], d[:len(x)]
	for k, v := range x {
		xa, xb, xc, xd = xa+v*a[k], xb+v*b[k], xc+v*c[k], xd+v*d[k]
	}
	return xa, xb, xc, xd
}

// mulTransposed sets dst to a·bᵀ.
func mulTransposed(dst, a, b Matrix) {
	for i := range dst.Rows {
		dotRows(dst.Data[i*dst.Cols:][:dst.Cols], b.Data, b.Cols, a.Data[i*a.Cols:][:a.Cols])
	}
}

// mulSymmetric is mulTransposed for a product that is symmetric.
func mulSymmetric(dst, a, b Matrix) {
	for i := range dst.Rows {
		wholeFours := min((i+4)&^3, dst.Cols)
		dotRows(dst.Data[i*dst.Cols:][:wholeFours], b.Data, b.Cols, a.Data[i*a.Cols:][:a.Cols])
	}
	dst.Mirror()
}
