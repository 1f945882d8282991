//go:build !(amd64 || arm64 || arm) || purego

package score

const (
	vectorName = ""
	lanes      = 0
)

func hasVector() bool { return false }

// This build has no assembly, so nothing calls these.

func filterVector(*float32, int, *row, int, int, *quad, *[tile]float32)             {}
func filterPackedVector(*float32, int, *row, int, int, *quad, *[tile]float32)       {}
func filterPlaneVector(*float32, int, *row, int, int, *quad, *[tile]float32)        {}
func hardVector(*uint16, int, *row, *quad, int, int)                                {}
func hardPlaneVector(*uint16, int, *row, *quad, int, int)                           {}
func hardFourVector(*uint16, int, *row, *quad)                                      {}
func softVector(*float32, int, *row, *quad, int, int, int, *quad, *int32)           {}
func softPlaneVector(*float32, int, *row, *quad, int, int, int, *quad, *int32)      {}
func lookUpVector(*uint16, int, *row, *[2]quad, int, *uint16, *candidates, *uint32) {}
func quantizeVector(*int8, int, *float32, *quad, *[tile]uint32)                     {}

func sliceVector(*uint16, int, *row, *sliceTerms, int, *uint16, *[tile]uint32)        {}
func levelsVector(*float32, int, *row, int, *axisTerms, *quad, int, *float32, *int32) {}
func eightLevelsVector(*float32, int, *row, int, *axisTerms, *quad, *float32)         {}
func grayFourVector(*float32, int, *row, int, *axisTerms, *quad, *float32)            {}
func foldsVector(*float32, int, *row, int, *axisTerms, *quad, int, *float32)          {}
func signsVector(*float32, int, *row, *axisTerms, int)                                {}
func floatsVector(*float32, int, *row, int, *uint32, *quad)                           {}
func bytes2Vector(*int8, int, *row, *uint32, *quad, *[tile]int32)                     {}
func bytes4Vector(*int8, int, *row, *uint32, *quad, *[tile]int32)                     {}
func bytes6Vector(*int8, int, *row, *uint32, *quad, *[tile]int32)                     {}
func bytes8Vector(*int8, int, *row, *uint32, *quad, *[tile]int32)                     {}

func termsPlaneVector(*float32, int, *float32, *quad, int, *quad, int, *quad)                {}
func termsOwnVector(*float32, int, *float32, *quad, int, *quad, int)                         {}
func termsVector(*float32, int, *float32, *quad, int, *quad, int, *quad, int, int, *float32) {}
func greatestVector(*uint16, int, *float32, int, int)                                        {}
func oddsVector(*float32, int, *float32, int, int, *quad, *quad, int)                        {}

func rotateVector(*float32, int, *float32, *float32, *[2]quad) {}
