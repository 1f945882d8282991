package score

import "math"

const (
	// scoreSlack, times one plus the size of z, bounds the float32 rounding
	// in the difference of two planar scores.
	scoreSlack = 2e-6
	// cellSlack, in cells, bounds the rounding in a position on the grid.
	cellSlack = 0.125
	// thinnest is the least ratio of the grid's sides. It keeps the
	// rounding across a thin grid within cellSlack.
	thinnest = 1e-3
	// pairwise is the longest list in which every codeword is tried against
	// every other. It trades the time of a build against the number of lists.
	pairwise = 8
)

// Index builds the search structure, if the table gains by one: it must have
// many codewords, and they must lie in a plane.
func (t *Table) Index() {
	g := &t.grid
	built := g.waiting < 0
	g.waiting = -1
	if built || g.cells == nil || t.rank != plane || t.unit == 0 {
		return
	}
	b := builder{grid: g, groups: t.groups}
	b.place(t.m)
	clear(g.cells)
	g.lists = append(g.lists[:0], candidates{symbols: [4]uint32{missed, missed, missed, missed}})
	all := g.rivals[:t.m]
	for j := range all {
		all[j] = uint16(j)
	}
	// The cells of the border stay misses: all that is outside lands in them.
	b.divide(box{{1, g.side - 1}, {1, g.side - 1}}, all, g.rivals[t.m:])
	g.ready = true
}

// A builder fills a grid by halving it until few codewords can win in a part.
type builder struct {
	*grid
	groups []quad
	corner [2]float64    // the z at position 0, 0
	step   [2][2]float64 // the change in z over one cell along each axis
}

// A box is a half-open range of cells on each axis.
type box [2][2]int

// codeword returns the coefficients of codeword j's score.
func (b *builder) codeword(j uint16) (bias, x, y float64) {
	group := (*[3]quad)(b.groups[3*(j/4):])
	return float64(group[0][j%4]), float64(group[1][j%4]), float64(group[2][j%4])
}

// place lays the grid over the codewords, along their principal axes.
func (b *builder) place(m int) {
	var xx, xy, yy float64
	for j := range uint16(m) {
		_, x, y := b.codeword(j)
		xx, xy, yy = xx+x*x, xy+x*y, yy+y*y
	}
	sin, cos := math.Sincos(math.Atan2(2*xy, xx-yy) / 2)
	var widest float64
	for axis, along := range [2][2]float64{{cos, sin}, {-sin, cos}} {
		var low, high float64
		for j := range uint16(m) {
			_, x, y := b.codeword(j)
			at := along[0]*x + along[1]*y
			low, high = min(low, at), max(high, at)
		}
		widest = max(widest, high-low)
		width := max(high-low, thinnest*widest) * (1 + 2*gridMargin/math.Sqrt(float64(m)))
		density := float64(b.side) / width
		b.frame[axis] = quad{
			float32((width - low - high) / 2 * density),
			float32(along[0] * density), float32(along[1] * density), float32(b.side - 1),
		}
	}
	// Invert the frame as it was rounded, since that is what the kernels use.
	f := b.frame
	ux, uy, vx, vy := float64(f[0][1]), float64(f[0][2]), float64(f[1][1]), float64(f[1][2])
	det := ux*vy - uy*vx
	b.step = [2][2]float64{{vy / det, -vx / det}, {-uy / det, ux / det}}
	for k := range b.corner {
		b.corner[k] = -float64(f[0][0])*b.step[0][k] - float64(f[1][0])*b.step[1][k]
	}
}

// divide fills the cells of a box, in which only the given rivals can win.
// It keeps shorter lists in spare.
func (b *builder) divide(cells box, rivals, spare []uint16) {
	rivals = b.region(cells).prune(b, spare[:0], rivals)
	if len(rivals) <= 4 {
		b.fill(cells, rivals)
		return
	}
	axis := 0
	if cells[1][1]-cells[1][0] > cells[0][1]-cells[0][0] {
		axis = 1
	}
	from, to := cells[axis][0], cells[axis][1]
	if to-from == 1 {
		return
	}
	for _, half := range [2][2]int{{from, (from + to) / 2}, {(from + to) / 2, to}} {
		cells[axis] = half
		b.divide(cells, rivals, spare[len(rivals):])
	}
}

// fill points the cells of a box at a new list, while there is room for one.
func (b *builder) fill(cells box, rivals []uint16) {
	if len(b.lists) == cap(b.lists) {
		return
	}
	var list candidates
	for i := range list.symbols {
		j := rivals[min(i, len(rivals)-1)]
		list.symbols[i] = uint32(j)
		bias, x, y := b.codeword(j)
		list.group[0][i], list.group[1][i], list.group[2][i] = float32(bias), float32(x), float32(y)
	}
	for v := cells[1][0]; v < cells[1][1]; v++ {
		for u := cells[0][0]; u < cells[0][1]; u++ {
			b.cells[v*b.side+u] = uint16(len(b.lists))
		}
	}
	b.lists = append(b.lists, list)
}

// A region is the parallelogram of all z that can land in a box.
type region struct {
	centre [2]float64
	half   [2][2]float64 // from the centre to the middle of two sides
	slack  float64       // the lead in score that rounding cannot undo
}

func (b *builder) region(cells box) *region {
	r := region{centre: b.corner}
	for axis, c := range cells {
		for k, step := range b.step[axis] {
			r.centre[k] += step * float64(c[0]+c[1]) / 2
			r.half[axis][k] = step * (float64(c[1]-c[0])/2 + cellSlack)
		}
	}
	return &r
}

// prune appends to kept the rivals that it cannot rule out in the region.
func (r *region) prune(b *builder, kept, rivals []uint16) []uint16 {
	size := 1.0
	for k, c := range r.centre {
		size += math.Abs(c) + math.Abs(r.half[0][k]) + math.Abs(r.half[1][k])
	}
	r.slack = scoreSlack * size
	leader, best := rivals[0], math.Inf(-1)
	for _, j := range rivals {
		bias, x, y := b.codeword(j)
		if s := bias + x*r.centre[0] + y*r.centre[1]; s > best {
			leader, best = j, s
		}
	}
	for _, j := range rivals {
		if !r.beats(b, leader, j) {
			kept = append(kept, j)
		}
	}
	if len(kept) <= 4 || len(kept) > pairwise {
		return kept
	}
	var short [pairwise]uint16
	rivals, kept = short[:copy(short[:], kept)], kept[:0]
next:
	for _, j := range rivals {
		for _, k := range rivals {
			if k != leader && r.beats(b, k, j) {
				continue next
			}
		}
		kept = append(kept, j)
	}
	return kept
}

// beats reports whether a kernel prefers codeword k to j all over the region.
func (r *region) beats(b *builder, k, j uint16) bool {
	kb, kx, ky := b.codeword(k)
	jb, jx, jy := b.codeword(j)
	bias, x, y := kb-jb, kx-jx, ky-jy
	if bias == 0 && x == 0 && y == 0 {
		return k < j
	}
	swing := math.Abs(x*r.half[0][0]+y*r.half[0][1]) + math.Abs(x*r.half[1][0]+y*r.half[1][1])
	return bias+x*r.centre[0]+y*r.centre[1]-swing > r.slack
}
