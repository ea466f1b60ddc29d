package faults

import "testing"

func TestNoTwoOutsideSystemsHaveOneURL(t *testing.T) {
	seen := map[string]bool{}
	for range 1000 {
		t.Run("", func(t *testing.T) {
			if _, url := Serve(t); seen[url] {
				t.Errorf("%s was given out before", url)
			} else {
				seen[url] = true
			}
		})
	}
}
