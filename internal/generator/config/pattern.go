package config

import (
	"path"
	"strings"
)

// Pattern is a Terraform type name or dotted field path, or a glob over them.
// In a glob, * stands for any text, dots included, ? for one character, and
// [a-z] for one character of a class.
type Pattern struct {
	Text string
	Pos  Position
}

// IsGlob reports whether the pattern can match more than one name.
func (p Pattern) IsGlob() bool {
	return strings.ContainsAny(p.Text, "*?[")
}

// Matches reports whether the pattern matches the whole of name.
func (p Pattern) Matches(name string) bool {
	// Most patterns start with literal text, which rules out most names cheaply.
	i := strings.IndexAny(p.Text, "*?[")
	if i < 0 {
		return p.Text == name
	}
	if !strings.HasPrefix(name, p.Text[:i]) {
		return false
	}
	matched, err := path.Match(p.Text[i:], name[i:])
	return matched && err == nil
}
