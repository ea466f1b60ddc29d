package lock

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jetway-io/jetway/internal/text/textfile"
	"github.com/jetway-io/jetway/internal/tf"
)

// maxBytes is far above the lock of the largest provider.
const maxBytes = 1 << 30

// These names become parts of file names, and of Go code.
var (
	kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	label    = regexp.MustCompile(`^[a-z0-9-]*$`)
)

// IdentifierKey matches what can end a key of a Secret.
var IdentifierKey = regexp.MustCompile(`^[\w.-]{1,200}$`)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Parse reads a lock. An error names the line.
func Parse(content []byte) (*Lock, error) {
	content, err := textfile.Read(bytes.NewReader(content), maxBytes)
	if err != nil {
		return nil, fmt.Errorf("jetway.lock: %w", err)
	}
	p := parser{lock: &Lock{}, seen: map[[2]string]bool{}}
	number := 0
	for line := range strings.Lines(lineEnds.Replace(string(content))) {
		number++
		words := strings.Fields(line)
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		if strings.HasPrefix(strings.TrimLeft(line, " "), "\t") {
			p.failf("the line is indented with a tab; each level is two spaces")
		}
		if p.line(len(line)-len(strings.TrimLeft(line, " ")), words); p.err != nil {
			return nil, fmt.Errorf("jetway.lock:%d: %w", number, p.err)
		}
	}
	if p.lock.Source == "" || p.lock.Group == "" || len(p.lock.Resources) == 0 {
		return nil, errors.New("jetway.lock is empty or cut short; restore it from version control")
	}
	return p.lock, nil
}

type parser struct {
	lock      *Lock
	formatted bool
	seen      map[[2]string]bool
	// open holds the field that was read last, after those around it.
	open []*Field
	err  error
}

func (p *parser) failf(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *parser) line(indent int, words []string) {
	switch first := words[0]; {
	case strings.HasPrefix(first, "<<<<<<<"):
		p.failf("a merge conflict starts here; take the side that was released, and generate again")
	case !p.formatted && (first != "format" || len(words) != 2):
		p.failf("the file must start with its format, as in `format %d`", format)
	case !p.formatted:
		if p.formatted = true; words[1] != strconv.Itoa(format) {
			p.failf("the file has format %s, and this Jetway reads format %d; use the Jetway that wrote it", words[1], format)
		}
	case indent > 0:
		p.field(indent, words)
	case first == "terraform" && len(words) == 3:
		p.lock.Source, p.lock.Version = words[1], words[2]
	case first == checksumWord:
		p.checksum(words)
	case first == specWord:
		p.specField(words)
	case first == "api":
		p.settings(words[1:], map[string]*string{
			"group": &p.lock.Group, "namespacedGroup": &p.lock.NamespacedGroup, "conventions": &p.lock.Conventions,
			"scope": &p.lock.Scope, "grouping": &p.lock.Grouping,
		})
		if !slices.Contains([]string{"Namespaced", "Cluster", "Both"}, p.lock.Scope) || p.lock.Grouping != "Service" && p.lock.Grouping != "Flat" {
			p.failf("api needs a scope and a grouping, spelled as in jetway.yaml")
		}
	case len(words) > 1 && slices.Contains([]tf.Mode{tf.Provider, tf.Managed, tf.Data}, tf.Mode(first)):
		p.resource(words)
	default:
		p.failf("a line cannot start with %q", first)
	}
}

func (p *parser) word(text string) string {
	word, err := url.PathUnescape(text)
	if err != nil {
		p.failf("%w", err)
	}
	return word
}

func (p *parser) settings(words []string, known map[string]*string) {
	for _, word := range words {
		if key, value, _ := strings.Cut(word, "="); known[key] != nil {
			*known[key] = p.word(value)
		} else {
			p.failf("unknown setting %q", key)
		}
	}
}

func (p *parser) resource(words []string) {
	r := &Resource{Mode: tf.Mode(words[0]), Type: p.word(words[1])}
	var versions, clusterVersions, details, identifiers string
	p.settings(words[2:], map[string]*string{
		"group": &r.Service, "kind": &r.Kind, "plural": &r.Plural, "singular": &r.Singular,
		"versions": &versions, "clusterVersions": &clusterVersions,
		"nameField": &r.NameField, "nameForm": &r.NameForm, "importId": &r.ImportID, "connectionDetails": &details, "identifiers": &identifiers,
	})
	r.ConnectionDetails, r.Identifiers = p.connectionDetails(details), p.identifiers(identifiers)
	if r.Versions = strings.Split(versions, ","); clusterVersions != "" {
		r.ClusterVersions = strings.Split(clusterVersions, ",")
	}
	if !kindName.MatchString(r.Kind) || r.Mode != tf.Provider && (r.Plural == "" || r.Singular == "") {
		p.failf("%s needs a kind, a plural and a singular", r.Type)
	}
	for _, name := range slices.Concat([]string{r.Service, r.Plural, r.Singular}, r.Versions, r.ClusterVersions) {
		if !label.MatchString(name) {
			p.failf("%q cannot be a group, a plural, a singular or a version", name)
		}
	}
	if slices.Contains(r.Versions, "") || slices.Contains(r.ClusterVersions, "") {
		p.failf("%s needs its versions", r.Type)
	}
	key := [2]string{words[0], r.Type}
	if p.seen[key] {
		p.failf("%s is listed twice", r.Type)
	}
	kind := [2]string{"." + r.Service, r.Kind}
	if p.seen[kind] {
		p.failf("two types have the kind %s", r.Kind)
	}
	p.seen[key], p.seen[kind], p.open = true, true, p.open[:0]
	p.lock.Resources = append(p.lock.Resources, r)
}

func (p *parser) connectionDetails(text string) map[string]string {
	if text == "" {
		return nil
	}
	details := map[string]string{}
	for pair := range strings.SplitSeq(text, ",") {
		key, path, _ := strings.Cut(pair, ":")
		if key == "" || path == "" {
			p.failf("a connection detail is written KEY:PATH, not %q", pair)
		}
		details[key] = path
	}
	return details
}

// identifiers reads KEY:PATH too, and a lone KEY whose path is the same.
func (p *parser) identifiers(text string) map[string]string {
	if text == "" {
		return nil
	}
	paths := map[string]string{}
	for pair := range strings.SplitSeq(text, ",") {
		key, path, _ := strings.Cut(pair, ":")
		if !IdentifierKey.MatchString(key) {
			p.failf("%q cannot be the key of an identifier", key)
		}
		paths[key] = cmp.Or(path, key)
	}
	return paths
}

func (p *parser) field(indent int, words []string) {
	depth := indent/2 - 1
	if len(p.lock.Resources) == 0 || indent%2 != 0 || depth > len(p.open) ||
		depth > 0 && (p.open[depth-1] == nil || p.open[depth-1].Type.Leaf() != Object) {
		p.failf("the line is indented, but is not two spaces deeper than a kind or an object")
		return
	}
	if len(words) < 4 {
		p.failf("a field needs a Terraform name, an API name, a type and a use")
		return
	}
	r := p.lock.Resources[len(p.lock.Resources)-1]
	p.open = p.open[:depth]
	f := &Field{Name: p.word(words[0]), JSON: p.word(words[1]), Type: p.typeOf(words[2]), Use: Use(words[3])}
	if !slices.Contains([]Use{Required, Optional, Computed, Ignored}, f.Use) {
		p.failf("a field is required, optional, computed or ignored, not %q", f.Use)
	}
	for _, word := range words[4:] {
		p.fieldSetting(r, f, word)
	}
	if (f.Ref == "") != (f.Selector == "") {
		p.failf("ref and selector go together")
	}

	siblings := &r.Fields
	if depth > 0 {
		siblings = &p.open[depth-1].Fields
	}
	if siblings.ByJSON(f.JSON) != nil {
		p.failf("two fields are called %s", f.JSON)
	}
	if *siblings = append(*siblings, f); f.Fields != nil {
		f = nil // It shares its members, so it can have no more.
	}
	p.open = append(p.open, f)
}

func (p *parser) fieldSetting(r *Resource, f *Field, word string) {
	switch key, value, _ := strings.Cut(word, "="); key {
	case "removed":
		f.Removed = true
	case "sensitive":
		f.Sensitive = true
	case "exposed":
		f.Exposed = true
	case "restricted":
		f.Restricted = true
	case "indexed":
		f.Indexed = true
	case "plain":
		f.Plain = true
	case "unchecked":
		f.Unchecked = true
	case "set":
		f.Set = true
	case "secretList":
		f.SecretList = true
	case "refused":
		f.Refused = true
	case "aliasOf":
		f.AliasOf = p.word(value)
	case "in":
		f.Variants = append(f.Variants, p.variant(value))
	case "upstream":
		f.Upstream = p.typeOf(value)
	case "min":
		f.Min = p.bound(value)
	case "max":
		f.Max = p.bound(value)
	case "upstreamMax":
		f.UpstreamMax = p.bound(value)
	case "secretRef":
		f.SecretRef = p.word(value)
	case "ref":
		f.Ref = p.word(value)
	case "selector":
		f.Selector = p.word(value)
	case "to":
		for target := range strings.SplitSeq(value, ",") {
			rest, data := strings.CutPrefix(p.word(target), "data.")
			rest, extract, _ := strings.Cut(rest, "~")
			name, attribute, _ := strings.Cut(rest, ".")
			if pattern, err := regexp.Compile(extract); extract != "" && (err != nil || pattern.NumSubexp() != 1) {
				p.failf("%q is not a regular expression with one group", extract)
			}
			f.Targets = append(f.Targets, Target{Data: data, Type: name, Attribute: attribute, Extract: extract})
		}
	case "conflicts":
		for name := range strings.SplitSeq(value, ",") {
			f.Conflicts = append(f.Conflicts, p.word(name))
		}
	case "like":
		f.Fields = p.earlier(r, p.word(value))
	default:
		p.failf("unknown setting %q", key)
	}
}

func (p *parser) variant(text string) Variant {
	parts := strings.Split(text, ",")
	scope, version, _ := strings.Cut(parts[0], "/")
	if len(parts) != 3 || scope != "Cluster" && scope != "Namespaced" {
		p.failf("a field of another version is written in=SCOPE/VERSION,NAME,TYPE, not in=%s", text)
		return Variant{}
	}
	return Variant{Scope: scope, Version: version, JSON: p.word(parts[1]), Type: p.typeOf(parts[2])}
}

// earlier returns the members of an object that has been read to its end.
func (p *parser) earlier(r *Resource, path string) Fields {
	f := &Field{Fields: r.Fields}
	for name := range strings.SplitSeq(path, ".") {
		if f = f.Fields.ByName(name); f == nil {
			break
		}
	}
	if f == nil || len(f.Fields) == 0 || slices.Contains(p.open, f) {
		p.failf("like=%s names no earlier object of %s", path, r.Type)
		return nil
	}
	return f.Fields
}

func (p *parser) typeOf(text string) Type {
	if !slices.Contains([]Type{String, Number, Integer, Bool, Object, Any}, Type(text).Leaf()) {
		p.failf("%q is not a type", text)
	}
	return Type(text)
}

func (p *parser) bound(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		p.failf("%q is not a number of items", text)
	}
	return n
}
