//go:build (amd64 || arm64 || arm) && !purego

package score

// The lattice's assembly kernels, on the terms of vector.go.

// sliceVector is sliceGo. A lane of sure is left at 0 if it had a miss.
//
//go:noescape
func sliceVector(dst *uint16, n int, z *row, terms *sliceTerms, window int, symbols *uint16, sure *[tile]uint32)

// levelsVector is levelsGo for count groups of four levels. The stride is a segment,
// and maxima has room for a tile for each group.
//
//go:noescape
func levelsVector(dst *float32, n int, z *row, stride int, terms *axisTerms, steps *quad, count int, scale *float32, maxima *int32)

// eightLevelsVector is levelsVector for a count of 2.
//
//go:noescape
func eightLevelsVector(dst *float32, n int, z *row, stride int, terms *axisTerms, steps *quad, scale *float32)

// grayFourVector is grayFourGo.
//
//go:noescape
func grayFourVector(dst *float32, n int, z *row, stride int, terms *axisTerms, steps *quad, scale *float32)

// foldsVector is foldsGo for at least two bits.
//
//go:noescape
func foldsVector(dst *float32, n int, z *row, stride int, terms *axisTerms, steps *quad, bits int, scale *float32)

// signsVector is signsGo. coupled is the key of |A·B|/2, and with 0 there is less to do.
//
//go:noescape
func signsVector(scale *float32, n int, z *row, terms *axisTerms, coupled int)

// floatsVector is floatsGo. The limits are those of softVector, whose scale it ignores.
//
//go:noescape
func floatsVector(dst *float32, n int, z *row, stride int, rows *uint32, limits *quad)

// bytes2Vector is bytesGo for two rows. The limits are the scale, −edge, edge and rounder.
// It counts the values that were not beyond the edge.
//
//go:noescape
func bytes2Vector(dst *int8, n int, z *row, rows *uint32, limits *quad, inside *[tile]int32)

// bytes4Vector is bytes2Vector for four.
//
//go:noescape
func bytes4Vector(dst *int8, n int, z *row, rows *uint32, limits *quad, inside *[tile]int32)

// bytes6Vector is bytes2Vector for six.
//
//go:noescape
func bytes6Vector(dst *int8, n int, z *row, rows *uint32, limits *quad, inside *[tile]int32)

// bytes8Vector is bytes2Vector for eight.
//
//go:noescape
func bytes8Vector(dst *int8, n int, z *row, rows *uint32, limits *quad, inside *[tile]int32)
