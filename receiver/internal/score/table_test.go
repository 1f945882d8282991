package score

import "testing"

// eachKernel runs a test on the Go kernels, and on the assembly if there is any.
func eachKernel(t *testing.T, test func(t *testing.T, vector bool)) {
	t.Helper()
	t.Run("go", func(t *testing.T) { test(t, false) })
	if hasVector() {
		t.Run("vector", func(t *testing.T) { test(t, true) })
	}
}

func TestAgreesWithDefinition(t *testing.T) {
	eachKernel(t, func(t *testing.T, vector bool) {
		for _, s := range checkShapes() {
			const n = chunk + 2*tile + 3
			c := newTrial(s, n, 0.7, 1)
			if err := c.check(c.table(vector), n); err != nil {
				t.Errorf("%v: %v", s, err)
			}
		}
	})
}
