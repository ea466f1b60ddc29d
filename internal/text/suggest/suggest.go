// Package suggest finds the name that a person probably meant to type.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

// maxLength is longer than any real name. It keeps the quadratic edit distance
// away from text that was pasted in the wrong place.
const maxLength = 512

// Closest returns the candidate nearest to word, or "" if none is near. Case,
// underscores and dashes do not count, so vpcId finds vpc_id. A tie goes to the
// candidate that sorts first.
func Closest(word string, candidates []string) string {
	if len(word) > maxLength {
		return ""
	}
	folded := fold(word)
	limit := max(2, len(folded)/3)
	best, bestDistance := "", limit+1
	for _, candidate := range candidates {
		other := fold(candidate)
		if candidate == word || len(other) > len(folded)+limit || len(folded) > len(other)+limit {
			continue
		}
		distance := levenshtein.Distance(folded, other, nil)
		if distance >= max(len(folded), len(other)) {
			continue // Nothing in common.
		}
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// Hint returns `; did you mean "x"?` to end an error message with, or "" if no
// candidate is near.
func Hint(word string, candidates []string) string {
	if best := Closest(word, candidates); best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	return ""
}

var separators = strings.NewReplacer("_", "", "-", "")

func fold(s string) string {
	return strings.ToLower(separators.Replace(s))
}
