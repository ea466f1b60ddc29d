package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/utils/ptr"

	"github.com/jetway-io/jetway/internal/resource/convert"
)

// ruleTarget is what a rule is for, which decides the keys that it may have.
type ruleTarget int

const (
	forResource ruleTarget = iota
	forDataSource
	forProvider
)

var (
	kindFormat = format{
		regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,58}$`),
		"at most 59 letters and digits, starting with a capital",
	}
	companionFormat = format{
		regexp.MustCompile(`^[^.*?\[]*$`),
		"the name of one field, without its path",
	}
	fieldNameFormat = format{
		regexp.MustCompile(`^[a-z][A-Za-z0-9]*$`),
		"letters and digits, starting with a lower-case letter",
	}
	importIDFormat = format{
		regexp.MustCompile(`^[^{}]*(\{\{[\w-]+(\.[\w-]+)*\}\}[^{}]*)+$`),
		`text with at least one {{path}}, such as "{{role}}/{{policy_arn}}"`,
	}
	idFormat = format{
		regexp.MustCompile(`^[^{}]*(\{\{(\?|[\w-]+(\.[\w-]+)*)\}\}[^{}]*)+$`),
		`text with at least one {{path}}, {{external_name}} or {{?}}, such as "{{zone}}/{{external_name}}"`,
	}
	secretKeyFormat = format{
		regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,252}$`),
		"at most 253 letters, digits, dashes, underscores and dots, starting with a letter or a digit",
	}
	indexedPathPattern = regexp.MustCompile(`\[(\*|\d+)\]|\.\d+(\.|$)`)
)

// globsFirst orders patterns by rising precedence, given a stable sort.
func globsFirst(a, b Pattern) int {
	switch {
	case a.IsGlob() == b.IsGlob():
		return 0
	case a.IsGlob():
		return -1
	default:
		return 1
	}
}

func (d *decoder) rules(key string, n *yaml.Node, s ruleTarget) []Rule {
	var rules []Rule
	for _, e := range d.entries(key, n) {
		r := Rule{Pattern: d.pattern(key, e.key)}
		known := keys{
			"group":   func(k string, n *yaml.Node) { r.Group = d.formatted(k, n, labelFormat) },
			"kind":    func(k string, n *yaml.Node) { r.Kind = d.kind(k, n) },
			"plural":  func(k string, n *yaml.Node) { r.Plural = d.formatted(k, n, labelFormat) },
			"version": func(k string, n *yaml.Node) { r.Version = d.formatted(k, n, versionFormat) },
			"fields":  func(k string, n *yaml.Node) { r.Fields = d.fieldRules(k, n, s) },

			"connectionDetails": func(k string, n *yaml.Node) { r.ConnectionDetails = d.connectionDetails(k, n) },
		}
		if s == forResource {
			known["externalName"] = func(k string, n *yaml.Node) { r.ExternalName = d.externalName(k, n) }
			known["ownerTags"] = func(k string, n *yaml.Node) { r.OwnerTags = &Pattern{Text: d.text(k, n), Pos: d.pos(n)} }
			known["volatile"] = func(k string, n *yaml.Node) { r.Volatile = d.patterns(k, n) }
		}
		d.object(key+"."+r.Pattern.Text, e.value, known)
		rules = append(rules, r)
	}
	slices.SortStableFunc(rules, func(a, b Rule) int { return globsFirst(a.Pattern, b.Pattern) })
	return rules
}

func (d *decoder) kind(key string, n *yaml.Node) string {
	name := d.formatted(key, n, kindFormat)
	if strings.HasSuffix(name, "List") {
		d.failf(n, "%s must not end in List, because Kubernetes tools take such a kind for a list of objects", key)
		return ""
	}
	return name
}

func (d *decoder) externalName(key string, n *yaml.Node) *ExternalName {
	if isNull(n) {
		return nil
	}
	name := &ExternalName{Pos: d.pos(n)}
	d.object(key, n, keys{
		"field":     func(k string, n *yaml.Node) { name.Field = d.text(k, n) },
		"importId":  func(k string, n *yaml.Node) { name.ImportID = d.template(k, n, importIDFormat) },
		"prefix":    func(k string, n *yaml.Node) { name.Prefix = d.text(k, n) },
		"id":        func(k string, n *yaml.Node) { name.ID = d.template(k, n, idFormat) },
		"attribute": func(k string, n *yaml.Node) { name.Attribute = d.text(k, n) },
		"explicit":  func(k string, n *yaml.Node) { name.Explicit = ptr.Deref(d.flag(k, n), false) },
	})
	if name.Field == "" && (name.Prefix != "" || name.Explicit) {
		d.failf(n, "%s needs a field for its prefix or explicit to apply to", key)
	}
	return name
}

func (d *decoder) template(key string, n *yaml.Node, f format) string {
	if n.Kind == yaml.MappingNode {
		d.failf(n, "%s starts with {, so put it in quotes", key)
		return ""
	}
	return d.formatted(key, n, f)
}

func (d *decoder) connectionDetails(key string, n *yaml.Node) []ConnectionDetail {
	var details []ConnectionDetail
	for _, e := range d.entries(key, n) {
		mistakes := len(d.errs)
		name := d.formatted("a key of "+key, e.key, secretKeyFormat)
		path := d.text(key+"."+e.key.Value, e.value)
		switch {
		case len(d.errs) > mistakes:
		case name == "":
			d.failf(e.key, "a key in %s is empty", key)
		case convert.ReservedPrefix(name) != "":
			d.failf(e.key, "keys that start with %q are Jetway's own; choose another for %s", convert.ReservedPrefix(name), key)
		case indexedPathPattern.MatchString(path):
			d.failf(e.value, "a field path has no indexes, and takes a list's first item; write %q", indexedPathPattern.ReplaceAllString(path, "$2"))
		case (Pattern{Text: path}).IsGlob():
			d.failf(e.value, "%s.%s holds one attribute, so its path cannot be a glob", key, name)
		default:
			details = append(details, ConnectionDetail{Pos: d.pos(e.value), Key: name, Path: path})
		}
	}
	return details
}

func (d *decoder) fieldRules(key string, n *yaml.Node, s ruleTarget) FieldRules {
	var rules FieldRules
	for _, e := range d.entries(key, n) {
		r := FieldRule{Path: d.pattern(key, e.key)}
		if indexedPathPattern.MatchString(r.Path.Text) {
			d.failf(e.key, "a field path has no indexes; write %q", indexedPathPattern.ReplaceAllString(r.Path.Text, "$2"))
		}
		known := keys{
			"omit":      func(k string, n *yaml.Node) { r.Omit = d.flag(k, n) },
			"name":      func(k string, n *yaml.Node) { r.Name = d.formatted(k, n, fieldNameFormat) },
			"shape":     func(k string, n *yaml.Node) { r.Shape = oneOf(d, k, n, ShapeObject, ShapeList) },
			"sensitive": func(k string, n *yaml.Node) { r.Sensitive = d.flag(k, n) },
		}
		if s == forProvider {
			known["restricted"] = func(k string, n *yaml.Node) { r.Restricted = d.flag(k, n) }
		} else {
			known["references"] = func(k string, n *yaml.Node) { r.References = d.references(k, n) }
			known["ref"] = func(k string, n *yaml.Node) { r.Ref = d.formatted(k, n, fieldNameFormat) }
			known["selector"] = func(k string, n *yaml.Node) { r.Selector = d.formatted(k, n, fieldNameFormat) }
			known["required"] = func(k string, n *yaml.Node) { r.Required = d.flag(k, n) }
			known["plain"] = func(k string, n *yaml.Node) { r.Plain = d.flag(k, n) }
			known["companion"] = func(k string, n *yaml.Node) { r.Companion = d.companion(k, n) }
		}
		d.object(key+"."+r.Path.Text, e.value, known)
		rules = append(rules, r)
	}
	slices.SortStableFunc(rules, func(a, b FieldRule) int { return globsFirst(a.Path, b.Path) })
	return rules
}

// companion tells an empty name, which says that there is none, from null, which says nothing.
func (d *decoder) companion(key string, n *yaml.Node) *Companion {
	if isNull(n) {
		return nil
	}
	return &Companion{Pos: d.pos(n), Name: d.formatted(key, n, companionFormat)}
}

// references reads a list of targets, or one target by itself.
func (d *decoder) references(key string, n *yaml.Node) []Reference {
	items := []*yaml.Node{n}
	if n.Kind != yaml.MappingNode {
		if items = d.items(key, n); items == nil {
			return nil
		}
	}
	out := make([]Reference, 0, len(items))
	for _, item := range items {
		mistakes := len(d.errs)
		ref := Reference{Pos: d.pos(item)}
		d.object(key+"[]", item, keys{
			"resource":   func(k string, n *yaml.Node) { ref.Resource = d.text(k, n) },
			"dataSource": func(k string, n *yaml.Node) { ref.DataSource = d.text(k, n) },
			"attribute":  func(k string, n *yaml.Node) { ref.Attribute = d.text(k, n) },
			"extract":    func(k string, n *yaml.Node) { ref.Extract = d.extract(k, n) },
		})
		if (ref.Resource == "") == (ref.DataSource == "") && len(d.errs) == mistakes {
			d.failf(item, "each item of %s needs either resource or dataSource", key)
		}
		if len(d.errs) == mistakes {
			ref.Attribute = cmp.Or(ref.Attribute, "id")
			out = append(out, ref)
		}
	}
	return out
}

func (d *decoder) extract(key string, n *yaml.Node) string {
	text := d.text(key, n)
	if pattern, err := regexp.Compile(text); text != "" && (err != nil || pattern.NumSubexp() != 1) {
		d.failf(n, `%s must be a regular expression with one group, such as "^projects/(.*)", not %q`, key, text)
		return ""
	}
	return text
}
