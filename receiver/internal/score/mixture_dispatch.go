package score

// sum sets the sums of n ≤ batch columns of the intake, from the given one.
func (t *MixtureTable) sum(column, n int) {
	sums := t.sums[:n*len(t.exponents)]
	clear(sums)
	for k := range t.ranks {
		c := t.component(k)
		termsGo(sums, &c, t.intake.z[:t.width()], column, t.slope, t.exponents, t.whitened)
	}
}

func (t *MixtureTable) greatest(dst []uint16) {
	greatestGo(dst, t.sums, len(t.exponents))
}

func (t *MixtureTable) odds(dst []float32, _ int, limits *quad) {
	oddsGo(dst, t.sums, t.bits, t.floors, limits)
}
