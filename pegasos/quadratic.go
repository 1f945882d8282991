package pegasos

import "github.com/marginrx/marginrx/linalg"

// The work on the whole codebook that goes with the square of the dimension. It takes
// four codewords at once, so that they share each entry of the symmetric matrix, and
// visits only its lower triangle.

// fourRows returns rows of x from j on. The last one stands in for any that x lacks.
func fourRows(x linalg.Matrix, j int) (a, b, c, d []float64) {
	last := x.Rows - 1
	return row(x, j), row(x, min(j+1, last)), row(x, min(j+2, last)), row(x, min(j+3, last))
}

// halfQuadratics sets dst[j] to ½xᵀKx for each row x of the codebook.
func halfQuadratics(dst []float64, codebook, k linalg.Matrix) {
	for j := 0; j < len(dst); j += 4 {
		a, b, c, d := fourRows(codebook, j)
		var sa, sb, sc, sd float64
		for i := range a {
			left, half := k.Data[i*len(a):][:i], k.Data[i*len(a)+i]/2
			ta, tb, tc, td := half*a[i], half*b[i], half*c[i], half*d[i]
			for n, v := range left {
				ta, tb, tc, td = ta+v*a[n], tb+v*b[n], tc+v*c[n], td+v*d[n]
			}
			sa, sb, sc, sd = sa+ta*a[i], sb+tb*b[i], sc+tc*c[i], sd+td*d[i]
		}
		if j+4 <= len(dst) {
			dst[j], dst[j+1], dst[j+2], dst[j+3] = sa, sb, sc, sd
		} else {
			copy(dst[j:], []float64{sa, sb, sc})
		}
	}
}

// addSquares adds factor·Σ share_j·x_j·x_jᵀ to dst, as far as descendSymmetric can tell:
// each entry below the diagonal also gets the part of its mirror image.
func addSquares(dst linalg.Matrix, factor float64, share []float64, codebook linalg.Matrix) {
	var rows [4]int
	count := 0
	for j, v := range share {
		if rows[count&3] = j; v != 0 {
			count++
		}
		if count < 4 && j < len(share)-1 {
			continue
		}
		var w [4]float64
		for n, j := range rows[:count] {
			w[n] = factor * share[j]
		}
		a, b, c, d := row(codebook, rows[0]), row(codebook, rows[1]), row(codebook, rows[2]), row(codebook, rows[3])
		for i := range a {
			left := dst.Data[i*len(a):][:i]
			wa, wb, wc, wd := w[0]*a[i], w[1]*b[i], w[2]*c[i], w[3]*d[i]
			dst.Data[i*len(a)+i] += (wa*a[i] + wb*b[i]) + (wc*c[i] + wd*d[i])
			for n := range left {
				left[n] += 2 * ((wa*a[n] + wb*b[n]) + (wc*c[n] + wd*d[n]))
			}
		}
		count = 0
	}
}
