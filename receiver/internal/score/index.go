package score

import "math"

// Index builds the search structure, if the table gains by one: it must have
// many codewords, and they must lie in a plane.
func (t *Table) Index() {
	g := &t.grid
	built := g.waiting < 0
	g.waiting = -1
	if built || g.cells == nil || t.rank != plane || t.unit == 0 || t.fine {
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
	b.divide(box{{1, g.size[0] - 1}, {1, g.size[1] - 1}}, all, g.rivals[t.m:])
	g.ready = b.worthwhile(t.m)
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

// place lays a grid of square cells over the codewords, along their principal axes.
func (b *builder) place(m int) {
	axes := b.principalAxes(m)
	var low, high [2]float64
	for j := range uint16(m) {
		_, x, y := b.codeword(j)
		for a, along := range axes {
			at := along[0]*x + along[1]*y
			low[a], high[a] = min(low[a], at), max(high[a], at)
		}
	}
	length, breadth := high[0]-low[0], high[1]-low[1]
	spacing := max(math.Sqrt(length*breadth/float64(m)), max(length, breadth)/float64(m))
	margin := gridMargin * spacing
	density := math.Sqrt(float64(len(b.cells)) / (length + 2*margin) / (breadth + 2*margin))
	b.size[0] = int(density * (length + 2*margin))
	b.size[1] = len(b.cells) / b.size[0]
	for a, along := range axes {
		b.frame[a] = quad{
			float32((margin - low[a]) * density),
			float32(along[0] * density), float32(along[1] * density), float32(b.size[a] - 1),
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

func (b *builder) principalAxes(m int) [2][2]float64 {
	var xx, xy, yy float64
	for j := range uint16(m) {
		_, x, y := b.codeword(j)
		xx, xy, yy = xx+x*x, xy+x*y, yy+y*y
	}
	sin, cos := math.Sincos(math.Atan2(2*xy, xx-yy) / 2)
	return [2][2]float64{{cos, sin}, {-sin, cos}}
}

// worthwhile reports whether most codewords lie in cells that have a list.
// If not, looking up would only delay the scan.
func (b *builder) worthwhile(m int) bool {
	hits := 0
	for j := range uint16(m) {
		if _, x, y := b.codeword(j); b.listAt(float32(x), float32(y)) != &b.lists[0] {
			hits++
		}
	}
	return 2*hits > m
}

// divide fills the cells of a box, in which only the given rivals can win.
// It keeps shorter lists in spare.
func (b *builder) divide(cells box, rivals, spare []uint16) {
	region := b.region(cells)
	rivals = region.prune(b, spare[:0], rivals)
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
			b.cells[v*b.size[0]+u] = uint16(len(b.lists))
		}
	}
	b.lists = append(b.lists, list)
}
