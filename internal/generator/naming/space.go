package naming

import (
	"strconv"
	"strings"
)

// A Space is a set of names that must differ. The zero value is empty, and
// tells upper case from lower.
type Space struct {
	// Fold makes names that differ only in case the same, as Kubernetes and
	// some file systems do.
	Fold bool

	// next holds the taken names, each with the last number put after it.
	next map[string]int
}

func (s *Space) key(name string) string {
	if s.Fold {
		return strings.ToLower(name)
	}
	return name
}

// Take takes a name, and reports whether it was free.
func (s *Space) Take(name string) bool {
	key := s.key(name)
	if _, taken := s.next[key]; taken {
		return false
	}
	if s.next == nil {
		s.next = map[string]int{}
	}
	s.next[key] = 1
	return true
}

// Allocate takes the first candidate that is free. If none is, it takes the
// last with a number after it.
func (s *Space) Allocate(candidates ...string) string {
	for _, name := range candidates {
		if s.Take(name) {
			return name
		}
	}
	last := candidates[len(candidates)-1]
	for key := s.key(last); ; {
		s.next[key]++
		if name := last + strconv.Itoa(s.next[key]); s.Take(name) {
			return name
		}
	}
}
