// Package yamltext writes block-style YAML line by line. CRDs make up most of
// the generator's output, and a general encoder would take most of its time.
package yamltext

import (
	"slices"
	"strconv"
	"strings"
)

// A Writer collects lines. Each method takes the line's indentation in spaces.
type Writer struct {
	buf []byte
	// dashes counts the list items that start on the next line.
	dashes int
}

// Bytes returns what was written. It is valid until the next Reset.
func (w *Writer) Bytes() []byte { return w.buf }

// Reset empties the writer and keeps its memory.
func (w *Writer) Reset() { w.buf, w.dashes = w.buf[:0], 0 }

// Item makes the next line start a list item. The dash takes the place of the
// last two spaces of that line's indentation.
func (w *Writer) Item() { w.dashes++ }

const spaces = "                                                                "

func (w *Writer) indent(n int) {
	for n -= 2 * w.dashes; n > 0; n -= len(spaces) {
		w.buf = append(w.buf, spaces[:min(n, len(spaces))]...)
	}
	for ; w.dashes > 0; w.dashes-- {
		w.buf = append(w.buf, "- "...)
	}
}

// Line writes text that is already YAML.
func (w *Writer) Line(indent int, text string) {
	w.indent(indent)
	w.buf = append(append(w.buf, text...), '\n')
}

// Lines writes lines that are already YAML.
func (w *Writer) Lines(indent int, lines []string) {
	for _, line := range lines {
		if line == "" {
			w.buf = append(w.buf, '\n')
		} else {
			w.Line(indent, line)
		}
	}
}

// Key opens a mapping or a list under key.
func (w *Writer) Key(indent int, key string) {
	w.indent(indent)
	w.buf = append(appendString(w.buf, key), ":\n"...)
}

// Raw writes a key with a value that is already YAML.
func (w *Writer) Raw(indent int, key, value string) {
	w.indent(indent)
	w.buf = append(appendString(w.buf, key), ": "...)
	w.buf = append(append(w.buf, value...), '\n')
}

// String writes a key with a string value.
func (w *Writer) String(indent int, key, value string) {
	w.indent(indent)
	w.buf = append(appendString(w.buf, key), ": "...)
	w.buf = append(appendString(w.buf, value), '\n')
}

// Scalar writes a string on a line of its own, as an item of a list is.
func (w *Writer) Scalar(indent int, value string) {
	w.indent(indent)
	w.buf = append(appendString(w.buf, value), '\n')
}

// Strings writes a key with a list of strings.
func (w *Writer) Strings(indent int, key string, values []string) {
	w.Key(indent, key)
	for _, value := range values {
		w.Item()
		w.Scalar(indent+2, value)
	}
}

func appendString(buf []byte, s string) []byte {
	if plain(s) {
		return append(buf, s...)
	}
	// For valid UTF-8, each of Go's escapes means the same in YAML.
	return strconv.AppendQuote(buf, strings.ToValidUTF8(s, "\uFFFD"))
}

// plain reports whether YAML 1.1 and 1.2 both read s, unquoted, as that string.
func plain(s string) bool {
	if s == "" || s[0]|0x20 < 'a' || s[0]|0x20 > 'z' || s[len(s)-1] == ' ' || s[len(s)-1] == ':' {
		return false
	}
	for i := 1; i < len(s); i++ {
		if c := s[i]; c < ' ' || c > '~' || c == '#' || c == ' ' && s[i-1] == ':' {
			return false
		}
	}
	return len(s) > len("false") || !slices.Contains(keywords, strings.ToLower(s))
}

var keywords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
