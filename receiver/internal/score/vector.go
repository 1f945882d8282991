//go:build (amd64 || arm64 || arm) && !purego

package score

// The assembly kernels. In each, n is a positive multiple of tile, a stride is
// in bytes, and count is the number of groups. A result is one value for each
// lane, left for the caller to combine.

// The generator takes a row to have this length.
var _ [496]float32 = row{}

// filterVector is filterGo. It writes the row z and the one after it.
//
//go:noescape
func filterVector(samples *float32, n int, z *row, stride, dim int, taps *quad, energy *[tile]float32)

// filterPackedVector is filterVector for a stride of two reals.
//
//go:noescape
func filterPackedVector(samples *float32, n int, z *row, stride, dim int, taps *quad, energy *[tile]float32)

// filterPlaneVector is filterPackedVector for a dim of 2.
//
//go:noescape
func filterPlaneVector(samples *float32, n int, z *row, stride, dim int, taps *quad, energy *[tile]float32)

// hardVector is hardGo.
//
//go:noescape
func hardVector(dst *uint16, n int, z *row, groups *quad, count, rank int)

// hardPlaneVector is hardVector for a rank of 2 and a count above 1.
//
//go:noescape
func hardPlaneVector(dst *uint16, n int, z *row, groups *quad, count, rank int)

// hardFourVector is hardVector for a rank of 2 and a count of 1.
//
//go:noescape
func hardFourVector(dst *uint16, n int, z *row, group *quad)

// softVector is softGo. maxima has room for a tile for each group.
//
//go:noescape
func softVector(dst *float32, n int, z *row, groups *quad, count, rank, stride int, limits *quad, maxima *int32)

// softPlaneVector is softVector for a rank of 2.
//
//go:noescape
func softPlaneVector(dst *float32, n int, z *row, groups *quad, count, rank, stride int, limits *quad, maxima *int32)

// lookUpVector is lookUpGo. It uses n numbers as scratch, and leaves the OR of
// each lane's symbols at their start.
//
//go:noescape
func lookUpVector(dst *uint16, n int, z *row, frame *[2]quad, width int, cells *uint16, lists *candidates, numbers *uint32)

// quantizeVector is quantizeGo. The constants are the scale, int8Edge, its
// negative and rounder.
//
//go:noescape
func quantizeVector(dst *int8, n int, llr *float32, constants *quad, clipped *[tile]uint32)

// termsPlaneVector is termsGo for a dim of at most 2. The constants are the
// slope, leastExponent and the bits of half an octave. If first is 1 it
// overwrites the sums. They hold a vector for each codeword, tile after tile.
//
//go:noescape
func termsPlaneVector(sums *float32, n int, z *float32, groups *quad, count int, constants *quad, first int, whitener *quad)

// termsOwnVector is termsPlaneVector for own groups.
//
//go:noescape
func termsOwnVector(sums *float32, n int, z *float32, groups *quad, count int, constants *quad, first int)

// termsVector is termsPlaneVector for a dim above 2. whitened has room for a
// tile for each coordinate, up to a multiple of four.
//
//go:noescape
func termsVector(sums *float32, n int, z *float32, groups *quad, count int, constants *quad, first int, whitener *quad, dim, rank int, whitened *float32)

// greatestVector is greatestGo. least is the key of leastSum.
//
//go:noescape
func greatestVector(dst *uint16, n int, sums *float32, count, least int)

// oddsVector is oddsGo. The limits end with √2, and tileSize is the bytes in the
// sums of one vector register's columns.
//
//go:noescape
func oddsVector(dst *float32, n int, sums *float32, count, stride int, limits, floors *quad, tileSize int)

// rotateVector is rotateGo for a stride of two reals. turns is in the first row of a Turns.
//
//go:noescape
func rotateVector(dst *float32, n int, turns, samples *float32, frame *[2]quad)
