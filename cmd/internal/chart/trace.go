package chart

const (
	// traceCells is the grid's side. A region that fits between its points is missed.
	traceCells = 256
	// traceHalvings place a boundary to a small part of a pixel.
	traceHalvings = 5
)

// A decoder writes a symbol for each vector.
type decoder func(dst []uint16, vectors []float32) (symbols int, err error)

// at decodes points as vectors of one real or two.
func (d decoder) at(points []point, dim int) ([]uint16, error) {
	vectors, symbols := make([]float32, 0, dim*len(points)), make([]uint16, len(points))
	for _, p := range points {
		vectors = append(vectors, []float32{float32(p.x), float32(p.y)}[:dim]...)
	}
	_, err := d(symbols, vectors)
	return symbols, err
}

// A crossing is a stretch of a grid's edge along which the decision changes.
type crossing struct {
	from, to point
	symbol   uint16 // at from
}

func (c crossing) middle() point { return c.from.towards(c.to, 0.5) }

// trace returns the boundaries between a decoder's regions in a box, by marching squares.
// It asks the decoder itself, so the picture cannot disagree with the decisions.
func trace(b box, dim int, decode decoder) ([][]point, error) {
	const stride = traceCells + 1
	rows, size := traceCells, b.high.minus(b.low)
	if dim == 1 {
		rows = 1
	}
	grid := make([]point, stride*(rows+1))
	for i := range grid {
		grid[i] = point{b.low.x + size.x*float64(i%stride)/traceCells, b.low.y + size.y*float64(i/stride)/float64(rows)}
	}
	symbols, err := decode.at(grid, dim)
	if err != nil {
		return nil, err
	}
	var crossings []crossing
	var ends []int // of each cell's crossings
	for i := range stride * rows {
		if i%stride == traceCells {
			continue
		}
		before := len(crossings)
		for _, edge := range [4][2]int{{i, i + 1}, {i, i + stride}, {i + 1, i + stride + 1}, {i + stride, i + stride + 1}} {
			if from, to := edge[0], edge[1]; symbols[from] != symbols[to] {
				crossings = append(crossings, crossing{grid[from], grid[to], symbols[from]})
			}
		}
		if len(crossings) > before {
			ends = append(ends, len(crossings))
		}
	}
	if err := narrow(crossings, dim, decode); err != nil {
		return nil, err
	}
	var lines [][]point
	first := 0
	for _, end := range ends {
		lines, first = append(lines, join(crossings[first:end])), end
	}
	return lines, nil
}

// narrow bisects all the crossings together, as a decoder is fastest on long blocks.
func narrow(crossings []crossing, dim int, decode decoder) error {
	middles := make([]point, len(crossings))
	for range traceHalvings {
		for i, c := range crossings {
			middles[i] = c.middle()
		}
		symbols, err := decode.at(middles, dim)
		if err != nil {
			return err
		}
		for i, symbol := range symbols {
			if c := &crossings[i]; symbol == c.symbol {
				c.from = middles[i]
			} else {
				c.to = middles[i]
			}
		}
	}
	return nil
}

// join returns a line through one cell's crossings. Three or four meet in a junction.
func join(crossings []crossing) (line []point) {
	if len(crossings) == 2 {
		return []point{crossings[0].middle(), crossings[1].middle()}
	}
	var junction point
	for i, c := range crossings {
		junction = junction.towards(c.middle(), 1/float64(i+1))
	}
	for _, c := range crossings {
		line = append(line, c.middle(), junction)
	}
	return line
}
