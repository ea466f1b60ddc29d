package manifest

import (
	"bytes"
	"encoding/json"
	"regexp"
)

// A Document is one YAML document or one JSON value, not yet parsed.
type Document struct {
	File string
	// Number counts the file's YAML documents from 1, and Offset the lines before Text.
	Number, Offset int
	// Text starts with the document's separator, if it has one. Its lines end in LF.
	Text   []byte
	IsJSON bool
}

// bareSeparator matches a separator that has no content on its line.
var bareSeparator = regexp.MustCompile(`^---[ \t]*(#.*)?(\n|$)`)

// Body returns the text that follows the line which parts it from the document before.
func (d Document) Body() []byte {
	if d.Offset == 0 {
		return d.Text
	}
	return d.Text[len(bareSeparator.Find(d.Text)):]
}

// split parses no YAML, so that a fault in one document hides no other.
func split(file string, text []byte) (documents []Document) {
	if bytes.IndexByte(text, '\r') >= 0 { // YAML lets a line end in CR alone, too.
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	d := Document{File: file}
	for len(text) > 0 {
		d.Text = text[:documentEnd(text)]
		if len(d.Body()) > 0 && d.Text[0] != '%' { // A directive belongs to no object.
			d.Number++
			documents = append(documents, d.splitJSON()...)
		}
		text, d.Offset = text[len(d.Text):], d.Offset+lineBreaks(d.Text)
	}
	return documents
}

// documentEnd returns where the next separator starts, or else the length of text.
func documentEnd(text []byte) (end int) {
	for line := range bytes.Lines(text) {
		if rest, found := bytes.CutPrefix(line, []byte("---")); found && end > 0 && (len(rest) == 0 || bytes.ContainsAny(rest[:1], " \t\n#")) {
			break
		}
		end += len(line)
	}
	return end
}

// splitJSON takes apart JSON objects that follow each other, of which a YAML parser
// would see only the first. Whatever follows them may yet be YAML.
func (d Document) splitJSON() (documents []Document) {
	for rest := d.Body(); ; {
		var value json.RawMessage
		start := bytes.TrimLeft(rest, " \t\n")
		if len(documents) > 0 && (len(start) == 0 || bytes.HasPrefix(start, []byte("..."))) { // YAML may mark the end.
			return documents
		}
		if len(start) == 0 || start[0] != '{' && start[0] != '[' || json.NewDecoder(bytes.NewReader(start)).Decode(&value) != nil {
			return append(documents, d)
		}
		d.Offset += lineBreaks(d.Text[:len(d.Text)-len(start)])
		documents = append(documents, Document{d.File, d.Number, d.Offset, value, true})
		rest = start[len(value):]
		d.Text, d.Offset = rest, d.Offset+lineBreaks(value)
	}
}

func lineBreaks(text []byte) int { return bytes.Count(text, []byte("\n")) }
