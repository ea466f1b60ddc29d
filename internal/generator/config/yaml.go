package config

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/jetway-io/jetway/internal/text/suggest"
	"github.com/jetway-io/jetway/internal/text/textfile"
	"github.com/jetway-io/jetway/internal/text/yamlfault"
)

// maxNodes bounds the work that aliases can multiply a small file into.
const maxNodes = 1_000_000

// decoder walks YAML nodes by hand, because decoding into structs would lose
// positions, and would read the version 6.40 as the number 6.4. Each method
// takes the dotted key of its node for messages, records what is wrong, and
// returns a zero value, so that one run finds every mistake.
type decoder struct {
	file    string
	errs    Errors
	visited int
}

// keys maps each key that a mapping may have to the function that reads its value.
type keys map[string]func(key string, value *yaml.Node)

type entry struct {
	key, value *yaml.Node
}

// document parses the text, and returns its one YAML document or nil.
func (d *decoder) document(text []byte) *yaml.Node {
	if fault, misread := yamlfault.Misread(text); misread {
		d.errs.Addf(Position{File: d.file, Line: fault.Line}, "invalid YAML: %s", fault.Message)
		return nil
	}
	var root *yaml.Node
	stream := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var doc yaml.Node
		switch err := stream.Decode(&doc); {
		case errors.Is(err, io.EOF):
			if root == nil {
				d.errs.Addf(Position{File: d.file}, "the file is empty; `jetway init` writes a new one")
			}
			return root
		case err != nil:
			d.syntaxError(text, err)
			return nil
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case root != nil:
			d.failf(doc.Content[0], "a second YAML document starts here; keep one in the file")
			return nil
		default:
			root = doc.Content[0]
		}
	}
}

var (
	bareGlob = regexp.MustCompile(`(?m)^[^#"'\n]*?(?:^|[\s\[{,])\*`)
	// aliasError matches what the parser makes of a bare glob. Neither its words nor its line are of help.
	aliasError = regexp.MustCompile(`unknown anchor|alphabetic or numeric`)
)

func (d *decoder) syntaxError(text []byte, err error) {
	fault := yamlfault.Explain(text, err)
	if match := bareGlob.FindIndex(text); match != nil && aliasError.MatchString(fault.Message) {
		fault.Line, _ = textfile.Locate(text, match[1])
		fault.Message += "; a leading * starts an alias; if this is a glob, put it in quotes"
	}
	d.errs.Addf(Position{File: d.file, Line: fault.Line}, "invalid YAML: %s", fault.Message)
}

func (d *decoder) pos(n *yaml.Node) Position {
	return Position{File: d.file, Line: n.Line, Column: n.Column}
}

func (d *decoder) failf(n *yaml.Node, format string, args ...any) {
	if d.visited <= maxNodes {
		d.errs.Addf(d.pos(n), format, args...)
	}
}

// expect follows an alias, and returns the node if it is of the wanted kind. A
// key with no value counts as absent, and gives nil with no error.
func (d *decoder) expect(key string, n *yaml.Node, kind yaml.Kind, want string) *yaml.Node {
	if d.visited > maxNodes {
		return nil
	}
	target := n
	if n.Kind == yaml.AliasNode {
		target = n.Alias
	}
	if isNull(target) {
		return nil
	}
	if target.Kind != kind {
		d.failf(n, "%s must be %s, not %s", describeKey(key), want, describeNode(target))
		return nil
	}
	if !d.visit(n, len(target.Content)) {
		return nil
	}
	return target
}

// visit counts more nodes, and reports whether the walk may go on.
func (d *decoder) visit(n *yaml.Node, count int) bool {
	if d.visited+count > maxNodes {
		d.failf(n, "the file expands to more than %d values", maxNodes)
	}
	d.visited += count
	return d.visited <= maxNodes
}

func isNull(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null"
}

func describeKey(key string) string { return cmp.Or(key, "the file") }

func describeNode(n *yaml.Node) string {
	switch n.Kind {
	case yaml.MappingNode:
		return "a mapping"
	case yaml.SequenceNode:
		return "a list"
	default:
		if len(n.Value) > 60 {
			return "text"
		}
		return strconv.Quote(n.Value)
	}
}

// entries returns a mapping's entries, with those that << merges into it.
// merging holds the mappings that n is being merged into.
func (d *decoder) entries(key string, n *yaml.Node, merging ...*yaml.Node) []entry {
	if n = d.expect(key, n, yaml.MappingNode, "a mapping"); n == nil {
		return nil
	}
	if slices.Contains(merging, n) {
		d.failf(n, "%s merges itself", describeKey(key))
		return nil
	}
	var out, merged []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		name, value := d.expect("a key", pair[0], yaml.ScalarNode, "text"), pair[1]
		switch {
		case name == nil:
			if isNull(pair[0]) {
				d.failf(pair[0], "a key in %s is empty", describeKey(key))
			}
		case name.ShortTag() == "!!merge":
			sources := []*yaml.Node{value}
			if value.Kind == yaml.SequenceNode {
				sources = value.Content
			}
			for _, source := range sources {
				merged = append(merged, d.entries(key, source, append(merging, n)...)...)
			}
		case lines[name.Value] != 0:
			d.failf(pair[0], "%q appears twice in %s; the first is on line %d", name.Value, describeKey(key), lines[name.Value])
		default:
			lines[name.Value] = pair[0].Line
			out = append(out, entry{name, value})
		}
	}
	if !d.visit(n, len(merged)) {
		return nil
	}
	for _, e := range merged {
		if lines[e.key.Value] == 0 {
			lines[e.key.Value] = e.key.Line
			out = append(out, e)
		}
	}
	return out
}

// object reads a mapping whose keys are fixed.
func (d *decoder) object(key string, n *yaml.Node, known keys) {
	for _, e := range d.entries(key, n) {
		if read, ok := known[e.key.Value]; ok {
			read(strings.TrimPrefix(key+"."+e.key.Value, "."), e.value)
			continue
		}
		names := slices.Sorted(maps.Keys(known))
		hint := suggest.Hint(e.key.Value, names)
		if hint == "" {
			hint = "; the keys are " + strings.Join(names, ", ")
		}
		d.failf(e.key, "unknown key %q in %s%s", e.key.Value, describeKey(key), hint)
	}
}

// items returns a list's items. It returns nil only if there is no list.
func (d *decoder) items(key string, n *yaml.Node) []*yaml.Node {
	if n = d.expect(key, n, yaml.SequenceNode, "a list"); n == nil {
		return nil
	}
	return append([]*yaml.Node{}, n.Content...)
}

// text returns a scalar as it was written.
func (d *decoder) text(key string, n *yaml.Node) string {
	if n = d.expect(key, n, yaml.ScalarNode, "text"); n == nil {
		return ""
	}
	return strings.TrimSpace(n.Value)
}

// format is a shape that text must have, and the words that describe it.
type format struct {
	pattern *regexp.Regexp
	want    string
}

func (d *decoder) formatted(key string, n *yaml.Node, f format) string {
	value := d.text(key, n)
	if value != "" && !f.pattern.MatchString(value) {
		d.failf(n, "%s must be %s, not %q", key, f.want, value)
		return ""
	}
	return value
}

func (d *decoder) flag(key string, n *yaml.Node) *bool {
	scalar := d.expect(key, n, yaml.ScalarNode, "true or false")
	if scalar == nil {
		return nil
	}
	switch strings.ToLower(scalar.Value) {
	case "true", "yes", "on":
		return new(true)
	case "false", "no", "off":
		return new(false)
	default:
		d.failf(n, "%s must be true or false, not %q", key, scalar.Value)
		return nil
	}
}

func oneOf[T ~string](d *decoder, key string, n *yaml.Node, choices ...T) T {
	value := T(d.text(key, n))
	if value != "" && !slices.Contains(choices, value) {
		names := make([]string, len(choices))
		for i, choice := range choices {
			names[i] = string(choice)
		}
		hint := ""
		if len(names) > 1 {
			hint = suggest.Hint(string(value), names)
		}
		d.failf(n, "%s must be %s, not %q%s", key, strings.Join(names, " or "), value, hint)
		return choices[0]
	}
	return value
}

func (d *decoder) pattern(key string, n *yaml.Node) Pattern {
	mistakes := len(d.errs)
	p := Pattern{Text: d.text(key, n), Pos: d.pos(n)}
	if _, err := path.Match(p.Text, ""); err != nil || strings.Contains(p.Text, `\`) {
		d.failf(n, "%q in %s is not a valid glob, which may hold *, ? and classes such as [a-z]", p.Text, key)
	} else if p.Text == "" && len(d.errs) == mistakes {
		d.failf(n, "%s has an empty name", key)
	}
	return p
}

// patterns reads a list of patterns, or one pattern by itself.
func (d *decoder) patterns(key string, n *yaml.Node) []Pattern {
	if n.Kind == yaml.ScalarNode && !isNull(n) {
		return []Pattern{d.pattern(key, n)}
	}
	items := d.items(key, n)
	if items == nil {
		return nil
	}
	out := make([]Pattern, len(items))
	for i, item := range items {
		out[i] = d.pattern("an item of "+key, item)
	}
	return out
}
