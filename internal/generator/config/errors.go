package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Position is a place in jetway.yaml. Lines and columns count from 1, and are 0
// when not known.
type Position struct {
	File   string
	Line   int
	Column int
}

// String returns FILE:LINE:COLUMN, without the parts that are not known.
func (p Position) String() string {
	file := cmp.Or(p.File, FileName)
	switch {
	case p.Line == 0:
		return file
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", file, p.Line)
	default:
		return fmt.Sprintf("%s:%d:%d", file, p.Line, p.Column)
	}
}

// Error is one mistake in jetway.yaml.
type Error struct {
	Pos     Position
	Message string
}

func (e Error) Error() string {
	return e.Pos.String() + ": " + e.Message
}

// Errors collects mistakes, so that an author sees them all in one run.
type Errors []Error

// Addf records a mistake.
func (es *Errors) Addf(pos Position, format string, args ...any) {
	*es = append(*es, Error{Pos: pos, Message: fmt.Sprintf(format, args...)})
}

// Err returns the distinct mistakes in file order, or nil if there are none.
func (es *Errors) Err() error {
	if len(*es) == 0 {
		return nil
	}
	sorted := slices.Clone(*es)
	slices.SortFunc(sorted, func(a, b Error) int {
		return cmp.Or(
			cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column),
			cmp.Compare(a.Message, b.Message),
		)
	})
	sorted = slices.Compact(sorted)
	return &sorted
}

// Error returns one line for each mistake.
func (es *Errors) Error() string {
	lines := make([]string, len(*es))
	for i, e := range *es {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}
