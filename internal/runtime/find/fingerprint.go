package find

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/tf"
)

// A Place is all of a provider config that may say where it leads.
type Place struct {
	Values map[string]string
	Env    []string
}

// manner matches the arguments that say as whom, or how, a provider makes its calls.
var manner = regexp.MustCompile(`(^|_)(user|username|superuser|login|retry|retries|timeout|ttl|tags|labels|skip|insecure|sslmode|tls|cert|max|min|agent|debug)($|_)`)

// PlaceOf returns a config's place. provider describes the provider block.
func PlaceOf(provider *descriptor.Resource, config resolve.Config) Place {
	p := Place{Values: map[string]string{}}
	convert.Walk(provider.Root, config.Plugin.Values, func(n convert.Node) bool {
		if n.Field != nil && (n.Field.Sensitive || manner.MatchString(n.Field.Name)) {
			return false
		}
		if text, ok := convert.Text(n.Value); ok {
			p.Values[n.Path.String()] = text
		}
		return true
	})
	for _, variable := range config.Plugin.Env {
		if _, value, _ := strings.Cut(variable, "="); !slices.Contains(config.Secrets, value) {
			p.Env = append(p.Env, variable)
		}
	}
	return p
}

// servers returns the URLs in a place.
func (p Place) servers() []string {
	var urls []string
	for _, text := range p.Values {
		urls = append(urls, text)
	}
	for _, variable := range p.Env {
		_, value, _ := strings.Cut(variable, "=")
		urls = append(urls, value)
	}
	urls = slices.DeleteFunc(urls, func(text string) bool { return !strings.Contains(text, "://") })
	slices.Sort(urls)
	return slices.Compact(urls)
}

// accountNames are attributes that say whose a resource is, whichever config reaches it.
var accountNames = []string{"account_id", "arn", "project", "subscription_id"}

// Fingerprint returns text that is equal for two sightings of one resource. identity is
// nil for a type that has none. It returns "" if nothing tells the resource from others.
func (f Finder) Fingerprint(place Place, identity, values tf.Object) string {
	if f.local() {
		return ""
	}
	key := identity
	if key == nil {
		id, _ := convert.Text(values["id"])
		if id = cmp.Or(id, convert.ImportID(f.Resource, values)); id == "" {
			return ""
		}
		key = tf.Object{"id": id, "arn": values["arn"], "scope": f.Scope(values)}
		for _, field := range f.Resource.Root.Fields {
			// An ID may be unique only within a parent.
			if _, text := values[field.Name].(string); text && field.Required && nameSuffix.MatchString(field.Name) {
				key["parent "+field.Name] = values[field.Name]
			}
		}
	} else if arn := values["arn"]; !convert.Blank(arn) {
		key = tf.Object{"identity": identity, "arn": arn} // An identity may leave out a parent, such as a rule's event bus.
	}
	if slices.ContainsFunc(accountNames, func(name string) bool { return !convert.Blank(key[name]) }) {
		return resolve.Digest(f.Resource.Type, key, place.servers())
	}
	return resolve.Digest(f.Resource.Type, key, place)
}

// NamedByUser reports whether a resource is known by a name that was chosen for it, so
// that two creates can end in one resource.
func (f Finder) NamedByUser(instance *tf.Instance, values tf.Object) bool {
	id, _ := values["id"].(string)
	return instance.Identity != nil || convert.DeclaresImportID(f.Resource) || slices.ContainsFunc(f.Resource.Root.Fields, func(field *descriptor.Field) bool {
		name := f.argument(values, field.Name)
		return name != "" && !strings.HasSuffix(field.Name, "id") && f.ownName(field.Name) && strings.HasSuffix(id, name)
	})
}

// Distinct reports whether the outside system has given two resources different values of its own.
func (f Finder) Distinct(a, b tf.Object) bool {
	return slices.ContainsFunc(f.Resource.Root.Fields, func(field *descriptor.Field) bool {
		x, _ := a[field.Name].(string)
		y, _ := b[field.Name].(string)
		return !field.Input() && !slices.Contains(f.Resource.Volatile, field.Name) && x != "" && y != "" && x != y
	})
}
