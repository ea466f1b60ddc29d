package lock

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const preamble = `# The published API of this provider, which Jetway keeps to. Commit this file.
# A field's line holds: its Terraform name, its API name, its type and its use.
`

// Append adds the start of a file to out.
func (h Header) Append(out []byte) []byte {
	out = fmt.Appendf(out, "%sformat %d\nterraform %s %s\napi", preamble, format, h.Source, h.Version)
	out = appendSetting(out, "group", h.Group)
	out = appendSetting(out, "namespacedGroup", h.NamespacedGroup)
	out = appendSetting(out, "conventions", h.Conventions)
	out = appendSetting(out, "scope", h.Scope)
	return append(appendSetting(out, "grouping", h.Grouping), '\n')
}

// Append adds the resource's lines to out.
func (r *Resource) Append(out []byte) []byte {
	out = appendWord(append(append(out, '\n'), r.Mode+" "...), r.Type)
	out = appendSetting(out, "group", r.Service)
	out = appendSetting(out, "kind", r.Kind)
	out = appendSetting(out, "plural", r.Plural)
	out = appendSetting(out, "singular", r.Singular)
	out = appendSetting(out, "versions", r.Versions...)
	out = appendSetting(out, "clusterVersions", r.ClusterVersions...)
	out = appendSetting(out, "nameField", r.NameField)
	out = appendSetting(out, "nameForm", r.NameForm)
	out = appendSetting(out, "importId", r.ImportID)
	var details []string
	for _, key := range slices.Sorted(maps.Keys(r.ConnectionDetails)) {
		details = append(details, key+":"+r.ConnectionDetails[key])
	}
	out = appendSetting(out, "connectionDetails", details...)
	identifiers := slices.Sorted(maps.Keys(r.Identifiers))
	for i, key := range identifiers {
		if path := r.Identifiers[key]; path != key {
			identifiers[i] += ":" + path
		}
	}
	out = append(appendSetting(out, "identifiers", identifiers...), '\n')
	return shapes{}.intern(r.Fields).append(out, "  ", "")
}

// A shape is the text of an object's fields. Equal objects have the same one.
type shape struct {
	id      int
	members []member
	// lines counts the fields at every depth.
	lines int
	// firstAt is the path at which the shape was written out.
	firstAt string
}

type member struct {
	name, line string
	inner      *shape
}

// minShared is the size from which a pointer reads better than a repetition.
const minShared = 6

// shapes holds each distinct shape, by its members' lines and the IDs of their shapes.
type shapes map[string]*shape

func (known shapes) intern(fields Fields) *shape {
	if len(fields) == 0 {
		return nil
	}
	s := &shape{members: make([]member, len(fields)), lines: len(fields)}
	var key []byte
	for i, f := range fields {
		start := len(key)
		key = f.append(key)
		m := member{name: f.Name, line: string(key[start:]), inner: known.intern(f.Fields)}
		if m.inner != nil {
			key = fmt.Appendf(key, "\t%d", m.inner.id)
			s.lines += m.inner.lines
		}
		s.members[i], key = m, append(key, '\n')
	}
	if earlier := known[string(key)]; earlier != nil {
		return earlier
	}
	s.id = len(known)
	known[string(key)] = s
	return s
}

func (s *shape) append(out []byte, indent, prefix string) []byte {
	if s == nil {
		return out
	}
	for _, m := range s.members {
		out = append(append(out, indent...), m.line...)
		switch {
		case m.inner == nil:
			out = append(out, '\n')
		case m.inner.firstAt != "" && m.inner.lines >= minShared:
			out = append(appendSetting(out, "like", m.inner.firstAt), '\n')
		default:
			m.inner.firstAt = prefix + m.name
			out = m.inner.append(append(out, '\n'), indent+"  ", m.inner.firstAt+".")
		}
	}
	return out
}

// append adds the field's own line, without its end.
func (f *Field) append(out []byte) []byte {
	out = appendWord(append(appendWord(out, f.Name), ' '), f.JSON)
	out = append(append(append(append(out, ' '), f.Type...), ' '), f.Use...)
	out = appendFlag(out, "removed", f.Removed)
	out = appendFlag(out, "sensitive", f.Sensitive)
	out = appendFlag(out, "exposed", f.Exposed)
	out = appendFlag(out, "restricted", f.Restricted)
	out = appendFlag(out, "indexed", f.Indexed)
	out = appendFlag(out, "plain", f.Plain)
	out = appendFlag(out, "unchecked", f.Unchecked)
	out = appendFlag(out, "set", f.Set)
	out = appendFlag(out, "secretList", f.SecretList)
	out = appendFlag(out, "refused", f.Refused)
	out = appendSetting(out, "aliasOf", f.AliasOf)
	for _, v := range f.Variants {
		out = appendSetting(out, "in", v.Scope+"/"+v.Version, v.JSON, string(v.Type))
	}
	out = appendSetting(out, "upstream", string(f.Upstream))
	out = appendBound(out, "min", f.Min)
	out = appendBound(out, "max", f.Max)
	out = appendBound(out, "upstreamMax", f.UpstreamMax)
	out = appendSetting(out, "secretRef", f.SecretRef)
	out = appendSetting(out, "ref", f.Ref)
	out = appendSetting(out, "selector", f.Selector)
	var targets []string
	for _, t := range f.Targets {
		targets = append(targets, t.String())
	}
	out = appendSetting(out, "to", targets...)
	return appendSetting(out, "conflicts", f.Conflicts...)
}

func appendFlag(out []byte, name string, set bool) []byte {
	if !set {
		return out
	}
	return append(append(out, ' '), name...)
}

func appendBound(out []byte, key string, n int) []byte {
	if n == 0 {
		return out
	}
	return appendSetting(out, key, strconv.Itoa(n))
}

func appendSetting(out []byte, key string, values ...string) []byte {
	for i, value := range values {
		switch {
		case value == "":
		case i == 0:
			out = appendWord(append(append(append(out, ' '), key...), '='), value)
		default:
			out = appendWord(append(out, ','), value)
		}
	}
	return out
}

// appendWord escapes, as a URL would, whatever has a meaning in a line.
func appendWord(out []byte, word string) []byte {
	for i := range len(word) {
		if c := word[i]; c <= ' ' || c > '~' || c <= ',' && strings.IndexByte("%,#", c) >= 0 {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return out
}
