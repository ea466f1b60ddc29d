package sample

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A page shows what a type can do, on a system that its authors imagine. The functions here
// adapt its blocks to what a reader is likely to have.

// written returns what a block gives a field. A page that is older than a list gives one value, under the singular.
func written(given Arguments, f *schema.Field, siblings schema.Fields) (value, bool) {
	v, ok := given[f.Name]
	if singular, plural := strings.CutSuffix(f.Name, "s"); !ok && plural && f.Type.Elem != nil && f.Form == schema.Attribute {
		if v, ok = given[singular]; ok && siblings.Get(singular) != nil {
			return value{}, false
		}
	}
	return v, ok
}

// paidEdition finds a sentence such as "Requires Acme Enterprise 2.1." One that starts otherwise is about some of the field's values.
var paidEdition = regexp.MustCompile(`(?i)(?:^|\. |[(*])(?:requires|(?:only )?(?:available|supported) (?:only )?(?:in|for|on|with)) (?:\w+ ){0,2}(?:enterprise|premium|ultimate)\b`)

// costsExtra reports whether an optional field needs a paid edition of the outside system.
func (s Subject) costsExtra(f *schema.Field, path string) bool {
	if f.Required || s.Mode != tf.Managed {
		return false
	}
	// A schema may share one text among the types that have the field.
	description := cmp.Or(s.Page.Field(path).Description, f.Description)
	return (strings.Contains(description, "nterprise") || strings.Contains(description, "remium") || strings.Contains(description, "ltimate")) &&
		paidEdition.MatchString(description)
}

var (
	// connectionTests are switches for whether a create first tries to reach an address. Those that verify a peer's certificate are not among them.
	connectionTests = []string{"verify_connection", "validate_connection", "test_connection", "check_connection"}
	sketchedHost    = regexp.MustCompile(`\.\.\.+|<\w+>`)
)

// nowhere is a host that never resolves.
const nowhere = "example.invalid"

// skipConnectionTest turns off an object's test of the addresses in it, since a page's addresses lead nowhere.
// Any address will then do, so one that shows only its form is completed.
func skipConnectionTest(fields schema.Fields, object Arguments) {
	isAddress := func(v value) bool {
		text, _ := v.Text()
		return strings.Contains(text, "://")
	}
	for _, name := range connectionTests {
		if f := fields.Get(name); f != nil && f.Optional && f.Type.Kind == schema.Bool && (value{Object: object}).Any(isAddress) {
			maps.Copy(object, completeAddresses(value{Object: object}).Object)
			object[name] = value{Literal: []byte("false")}
		}
	}
}

func completeAddresses(v value) value {
	if text, _ := v.Text(); v.Guess && strings.Contains(text, "://") {
		text = strings.NewReplacer("host:port", nowhere, ":port", "", ":<port>", "").Replace(text)
		return providerdocs.String(sketchedHost.ReplaceAllString(text, nowhere))
	}
	v.List, v.Object = slices.Clone(v.List), maps.Clone(v.Object)
	for i, item := range v.List {
		v.List[i] = completeAddresses(item)
	}
	for name, member := range v.Object {
		v.Object[name] = completeAddresses(member)
	}
	return v
}

var (
	requiredIfFalse = regexp.MustCompile("(?i)\\brequired (?:if|when) `?(\\w+)`? is (?:set to )?`?false\\b")
	trueByDefault   = regexp.MustCompile("(?i)\\bdefault(?:s to| is|:) `?true\\b")
)

// spellOutDefaults sets a switch that is said to be on by default, if the block lacks what it would need otherwise.
// That default is often the outside system's, and a plugin sends false for a bool that is not set.
func (s Subject) spellOutDefaults(block Arguments) {
	for _, f := range s.Schema.Fields {
		if _, set := block[f.Name]; set || !f.Optional {
			continue
		}
		description := s.description(f, f.Name)
		if !strings.Contains(description, "false") || !strings.Contains(description, "equired") {
			continue
		}
		for _, m := range requiredIfFalse.FindAllStringSubmatch(description, -1) {
			if on := s.Schema.Fields.Get(m[1]); on != nil && on.Optional && on.Type.Kind == schema.Bool && block[on.Name].Empty() && trueByDefault.MatchString(s.description(on, on.Name)) {
				block[on.Name] = value{Literal: []byte("true")}
			}
		}
	}
}
