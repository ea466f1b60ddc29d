package reference

import "strings"

// cell keeps text from ending a table's cell, or from being read as HTML.
func cell(text string) string { return strings.ReplaceAll(withoutHTML(text), "|", `\|`) }

// withoutHTML escapes each < that is not in a code span, where it is literal.
func withoutHTML(text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	var b strings.Builder
	for text != "" {
		n := 1
		switch {
		case text[0] == '<':
			b.WriteString("&lt;")
			text = text[1:]
			continue
		case strings.HasPrefix(text, "\\`"), strings.HasPrefix(text, `\\`):
			n = 2
		case text[0] == '`':
			n = codeSpan(text)
		}
		b.WriteString(text[:n])
		text = text[n:]
	}
	return b.String()
}

// codeSpan returns the length of the span that text starts with. It ends at the next run of as
// many backquotes. With none, the opening run is plain text, and its length is returned.
func codeSpan(text string) int {
	run := func(from int) int { return len(text) - from - len(strings.TrimLeft(text[from:], "`")) }
	opening := run(0)
	for i := opening; i < len(text); i += max(run(i), 1) {
		if run(i) == opening {
			return i + opening
		}
	}
	return opening
}
