package pegasos

import "github.com/marginrx/marginrx/linalg"

// Monomials is a feature map for Config.Codebook. It returns, for each codeword,
// every product of one to degree of its coordinates, lowest degree first: for
// (a, b) and degree 2, they are a, b, a², ab, b². There may be at most MaxDim.
func Monomials(codebook linalg.Matrix, degree int) (linalg.Matrix, error) {
	if err := checkCodebook(codebook); err != nil {
		return linalg.Matrix{}, err
	}
	if degree < 1 {
		return linalg.Matrix{}, badSetting("degree %d is below 1", degree)
	}
	// Each monomial is an earlier one times a coordinate, in order of coordinates.
	type monomial struct{ parent, coordinate, degree int }
	terms := []monomial{{}} // the constant, which is no feature
	for i := 0; terms[i].degree < degree; i++ {
		for k := terms[i].coordinate; k < codebook.Cols; k++ {
			terms = append(terms, monomial{i, k, terms[i].degree + 1})
		}
		if len(terms)-1 > MaxDim {
			return linalg.Matrix{}, badSetting("degree %d on %d reals gives more than %d features", degree, codebook.Cols, MaxDim)
		}
	}
	features, values := linalg.NewMatrix(codebook.Rows, len(terms)-1), make([]float64, len(terms))
	values[0] = 1
	for j := range codebook.Rows {
		for i, term := range terms[1:] {
			values[i+1] = values[term.parent] * codebook.Row(j)[term.coordinate]
		}
		copy(features.Row(j), values[1:])
	}
	return features, nil
}
