package pegasos

import "github.com/marginrx/marginrx/linalg"

// The work on the whole codebook that goes with the square of the dimension. It takes
// four codewords at once, so that they share each entry of the symmetric matrix, and
// visits only its lower triangle.

// halfQuadratics sets dst[j] to ½xᵀKx for each row x of the codebook.
func halfQuadratics(dst []float64, codebook, k linalg.Matrix) {
	last := len(dst) - 1 // stands in for any rows that the last four lack
	for j := 0; j <= last; j += 4 {
		jb, jc, jd := min(j+1, last), min(j+2, last), min(j+3, last)
		a, b, c, d := row(codebook, j), row(codebook, jb), row(codebook, jc), row(codebook, jd)
		var sa, sb, sc, sd float64
		for i := range a {
			left, half := k.Data[i*len(a):][:i], k.Data[i*len(a)+i]/2
			ta, tb, tc, td := half*a[i], half*b[i], half*c[i], half*d[i]
			for n, v := range left {
				ta, tb, tc, td = ta+v*a[n], tb+v*b[n], tc+v*c[n], td+v*d[n]
			}
			sa, sb, sc, sd = sa+ta*a[i], sb+tb*b[i], sc+tc*c[i], sd+td*d[i]
		}
		dst[j], dst[jb], dst[jc], dst[jd] = sa, sb, sc, sd
	}
}

// addSquares adds factor·Σ share_j·x_j·x_jᵀ to dst, as far as descendSymmetric can tell:
// each entry below the diagonal also gets the part of its mirror image.
func addSquares(dst linalg.Matrix, factor float64, share []float64, codebook linalg.Matrix, room []int32) {
	count := 0
	for j, v := range share {
		room[count] = int32(j)
		count += oneIf(v != 0)
	}
	for list := room[:count]; len(list) > 0; list = list[min(4, len(list)):] {
		var rows [4]int
		var w [4]float64
		for n, j := range list[:min(4, len(list))] {
			rows[n], w[n] = int(j), factor*share[j]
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
	}
}
