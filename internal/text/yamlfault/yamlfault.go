// Package yamlfault explains what is wrong with YAML that a person has typed or pasted.
package yamlfault

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/jetway-io/jetway/internal/text/textfile"
)

// A Fault is a place in the text, counted from 1, and what is wrong there.
type Fault struct {
	Line, Column int
	Message      string
}

// lookalike matches the characters that show as a space or as nothing, and that YAML takes for letters.
const lookalike = `[\x{A0}\x{2000}-\x{200B}\x{202F}\x{205F}\x{2060}\x{3000}\x{FEFF}]`

const (
	fence        = "(?:```|~~~).*"
	fenceMessage = "this line is a Markdown code fence; keep only what is between the fences"
)

// outerFence matches a fence that no value can hold, since it is not indented.
var outerFence = regexp.MustCompile(`(?m)^` + fence)

// A cause is something for which the parser's words and line are no help.
type cause struct {
	// pattern matches up to the end of the culprit, which is its one group.
	pattern *regexp.Regexp
	message func(culprit rune) string
}

var causes = []cause{
	{regexp.MustCompile(`(?m)^ *(` + fence + `)`), func(rune) string { return fenceMessage }},
	{regexp.MustCompile(`(?m)^[ -]*(\t[ \t]*)`), func(rune) string { return "this line is indented with a tab; use spaces" }},
	{regexp.MustCompile(`(` + lookalike + `+)`), lookalikeMessage},
}

// NotJSON explains the first character of rest, at which a parser of JSON has stopped,
// if that is a slip that it knows. Otherwise it returns "".
func NotJSON(rest []byte) string {
	if at := outerFence.FindIndex(rest); at != nil && at[0] == 0 {
		return fenceMessage
	}
	if bytes.HasPrefix(rest, []byte("//")) || bytes.HasPrefix(rest, []byte("/*")) {
		return "this is a comment, which JSON cannot have; remove it, or use YAML"
	}
	if r, _ := utf8.DecodeRune(rest); anyLookalike.MatchString(string(r)) {
		return lookalikeMessage(r)
	}
	return ""
}

func lookalikeMessage(r rune) string {
	name := fmt.Sprintf("the invisible character %U", r)
	if r == '\u00A0' {
		name = "a no-break space"
	}
	return "this line has " + name + ", as text from a web page can; use plain spaces"
}

var (
	parserWords = regexp.MustCompile(`^(?:.*?yaml: )?(?:unmarshal errors:\s*)?(?:line (\d+): )?(?s)(.*)`)
	// The decoder counts lines from 0 in its parser's errors, and from 1 in its scanner's.
	countedFromZero = regexp.MustCompile(`^(?:did not find expected (?:key|node content|'[,-]'|<)|found undefined tag handle)`)
)

// Explain returns the fault behind a parser's error for the text.
func Explain(text []byte, err error) Fault {
	if fault, found := blame(text); found {
		return fault
	}
	match := parserWords.FindStringSubmatch(err.Error())
	words := strings.Join(strings.Fields(match[2]), " ")
	line, _ := strconv.Atoi(match[1])
	if countedFromZero.MatchString(words) {
		line++
	}
	// What is left open is found only past the end.
	line = min(line, bytes.Count(bytes.TrimRight(text, " \t\n"), []byte("\n"))+1)
	return Fault{Line: max(line, 1), Column: 1, Message: words}
}

// blame finds the first culprit whose repair gets the parser past its error. Others
// may be innocent, as a tab is in a script that a value holds.
func blame(text []byte) (Fault, bool) {
	_, original := parse(text)
	if original == nil {
		return Fault{}, false
	}
	if at := outerFence.FindIndex(text); at != nil { // It needs no trial, which any prose around it would fail.
		line, column := textfile.Locate(text, at[0])
		return Fault{Line: line, Column: column, Message: fenceMessage}, true
	}
	for _, c := range causes {
		matches := c.pattern.FindAllSubmatchIndex(text, -1)
		helps := func(last int) bool {
			_, err := parse(blanked(text, matches[:last+1]))
			return err == nil || err.Error() != original.Error()
		}
		if len(matches) > 0 && helps(len(matches)-1) {
			return c.at(text, matches[sort.Search(len(matches), helps)][2]), true
		}
	}
	return Fault{}, false
}

// blanked returns the text with spaces in place of the culprits.
func blanked(text []byte, matches [][]int) (out []byte) {
	done := 0
	for _, m := range matches {
		out = append(append(out, text[done:m[2]]...), strings.Repeat(" ", utf8.RuneCount(text[m[2]:m[3]]))...)
		done = m[3]
	}
	return append(out, text[done:]...)
}

func (c cause) at(text []byte, offset int) Fault {
	line, column := textfile.Locate(text, offset)
	culprit, _ := utf8.DecodeRune(text[offset:])
	return Fault{Line: line, Column: column, Message: c.message(culprit)}
}

func parse(text []byte) (documents []*yaml.Node, err error) {
	for stream := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := stream.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, &document)
	}
}

var (
	anyLookalike = regexp.MustCompile(lookalike)
	// misplaced matches an unquoted scalar that was meant to be indented, to be an item, or to be a key and its value.
	misplaced = regexp.MustCompile(`^(?:-|[\w./-]+:)?(` + lookalike + `)`)
	// itemStart matches what precedes the first scalar of a line.
	itemStart = regexp.MustCompile(`^[ -]*$`)
)

// Misread finds a lookalike of a space where it does not stop the parser, but gives
// the text another structure than it seems to have.
func Misread(text []byte) (Fault, bool) {
	if !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf }) || !anyLookalike.Match(text) {
		return Fault{}, false
	}
	documents, _ := parse(text) // What does not parse is not misread.
	return firstMisread(strings.Split(string(text), "\n"), &yaml.Node{Content: documents})
}

func firstMisread(lines []string, parent *yaml.Node) (Fault, bool) {
	for i, n := range parent.Content {
		if fault, found := firstMisread(lines, n); found {
			return fault, true
		}
		m := misplaced.FindStringSubmatchIndex(n.Value)
		if m == nil || n.Kind != yaml.ScalarNode || n.Style != 0 || n.Line > len(lines) {
			continue
		}
		line := []rune(lines[n.Line-1])
		if isKey := parent.Kind == yaml.MappingNode && i%2 == 0; isKey || itemStart.MatchString(string(line[:min(n.Column-1, len(line))])) {
			culprit, _ := utf8.DecodeRuneInString(n.Value[m[2]:])
			return Fault{Line: n.Line, Column: n.Column + m[2], Message: lookalikeMessage(culprit) + ", or put the text in quotes"}, true
		}
	}
	return Fault{}, false
}
