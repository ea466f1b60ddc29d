// Package inert spells text that others wrote so that a terminal or a shell takes it as text.
package inert

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns text as one line. It writes as an escape, such as \n or \x1b, whatever would move
// the cursor, start a control sequence, reorder what follows or not show at all.
func Line(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteString(text[:size])
		} else {
			quoted := strconv.QuoteToASCII(text[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return b.String()
}

// Lines splits text at its line breaks, and applies [Line] to each part.
func Lines(text string) []string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return lines
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_@%+=:,./-]*$|^--?[A-Za-z][A-Za-z0-9_=./-]*$`)

// Command joins words into a line that a POSIX shell splits into those words again, and
// in which it expands nothing. What [Line] would escape is shown as that escape.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(Line(word), "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
