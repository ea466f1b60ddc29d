package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// Secrecy says what is secret beyond the fields that the descriptor marks.
type Secrecy struct {
	// Patterns are places (see [tf.Path.Pattern]) that were filled from Secrets.
	Patterns []string
	// Reveals reports whether text gives a secret away. It may be nil.
	Reveals func(text string) bool
}

// Covers reports whether the node is secret by its field or by its place.
func (s Secrecy) Covers(n Node) bool {
	return n.Field != nil && n.Field.Sensitive || len(s.Patterns) > 0 && slices.Contains(s.Patterns, n.Path.Pattern())
}

func (s Secrecy) hides(n Node) bool {
	if s.Covers(n) {
		return true
	}
	if s.Reveals == nil {
		return false
	}
	if n.Field == nil && len(n.Path) > 0 && s.Reveals(n.Path[len(n.Path)-1].Name) {
		return true
	}
	text, ok := n.Value.(string)
	return ok && s.Reveals(text)
}

// Secrets returns the text of every secret string and number in a Terraform value.
func (s Secrecy) Secrets(root *descriptor.Type, values tf.Object) []string {
	var secrets []string
	Walk(root, values, func(n Node) bool {
		if !s.Covers(n) {
			return true
		}
		n.Leaves(func(_ tf.Path, text string) {
			if text != "true" && text != "false" {
				secrets = append(secrets, text)
			}
		})
		return false
	})
	return secrets
}

// ToAPI converts Terraform values for status.atProvider. It leaves out secrets,
// and nulls, which a CRD's schema does not admit.
func ToAPI(root *descriptor.Type, values tf.Object, s Secrecy) tf.Object {
	out, _ := toAPI(Node{Type: root, Value: values}, s).(tf.Object)
	return out
}

func toAPI(n Node, s Secrecy) any {
	if n.Value == nil || s.hides(n) {
		return nil
	}
	if text, scalar := Text(n.Value); scalar && n.Type.ShownAs != "" {
		// A value that the published type cannot hold is left out.
		return new(decoder{foreign: true}).scalar(&descriptor.Type{Kind: n.Type.ShownAs}, text, "")
	} else if scalar {
		return n.Value
	}
	// Free-form JSON may hold nulls, and a tuple needs them to keep its positions.
	keepNulls := n.Type.Kind == descriptor.Dynamic || n.Type.Kind == descriptor.Tuple
	list, object := []any{}, tf.Object{}
	for step, v := range children(n.Value) {
		next := n.child(step, v)
		out := toAPI(next, s)
		switch {
		case step.Element:
			if out != nil || keepNulls {
				list = append(list, out)
			}
		case out == nil:
		case n.Type.Kind != descriptor.Object:
			object[step.Name] = out
		case next.Field != nil && next.Field.JSON != "":
			object[next.Field.JSON] = out
		}
	}
	if _, isObject := n.Value.(tf.Object); isObject && n.Type.Listed {
		return []any{object}
	} else if isObject {
		return object
	}
	if n.Type.Single {
		return tf.Get(list, tf.Path{}.Element(0))
	}
	return list
}

// DetailPrefix starts the key of every attribute in a connection Secret.
const DetailPrefix = "attribute."

// ReservedPrefix returns the start of a connection key, if that is one which authors
// may not use: that of attributes, or that of the marks which stores keep beside them.
func ReservedPrefix(key string) string {
	for _, prefix := range []string{DetailPrefix, "jetway."} {
		if strings.HasPrefix(key, prefix) {
			return prefix
		}
	}
	return ""
}

// ConnectionDetails returns each scalar in the sensitive fields of a Terraform
// value, under a key such as attribute.users.0.password.
func ConnectionDetails(root *descriptor.Type, values tf.Object) map[string][]byte {
	details := map[string][]byte{}
	Walk(root, values, func(n Node) bool {
		if n.Field == nil || !n.Field.Sensitive {
			return true
		}
		n.Leaves(func(p tf.Path, text string) { details[secretKey(DetailPrefix+p.String())] = []byte(text) })
		return false
	})
	return details
}

// AliasedDetails returns the connection details that jetway.yaml adds. A key whose
// attribute has no value is empty, not absent, so it replaces an earlier value in
// every store.
func AliasedDetails(r *descriptor.Resource, values tf.Object) map[string][]byte {
	details := make(map[string][]byte, len(r.ConnectionDetails))
	for key, path := range r.ConnectionDetails {
		text, _ := Text(tf.Get(values, PatternPath(r.Root, path)))
		details[key] = []byte(text)
	}
	return details
}

// Identifiers returns the connection details that say what a resource is called, and where it is.
// It leaves out one that has no value. It also leaves out one in which the plugin repeats a secret, since that may be the provider config's.
func Identifiers(r *descriptor.Resource, values tf.Object, s Secrecy) map[string][]byte {
	details := make(map[string][]byte, len(r.Identifiers))
	for name, path := range r.Identifiers {
		value := tf.Get(values, PatternPath(r.Root, path))
		if list, grown := value.([]any); grown { // The key was published for an earlier release, in which it was no list.
			value = tf.Get(list, tf.Path{}.Element(0))
		}
		text, _ := Text(value)
		if text != "" && (s.Reveals == nil || slices.Contains(s.Patterns, path) || !s.Reveals(text)) {
			details[DetailPrefix+name] = []byte(text)
		}
	}
	return details
}

// secretKey writes each byte that a Secret's key cannot hold as _ and its hex code.
func secretKey(key string) string {
	var b strings.Builder
	for _, c := range []byte(key) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '.' {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "_%02x", c)
		}
	}
	return b.String()
}

// HasSensitiveOutput reports whether the provider may compute a secret in t.
func HasSensitiveOutput(t *descriptor.Type) bool {
	seen := map[*descriptor.Type]bool{}
	var has func(*descriptor.Type) bool
	has = func(t *descriptor.Type) bool {
		if t == nil || seen[t] {
			return false
		}
		seen[t] = true
		return has(t.Elem) || slices.ContainsFunc(t.Elems, has) ||
			slices.ContainsFunc(t.Fields, func(f *descriptor.Field) bool { return f.Sensitive && f.Computed || has(f.Type) })
	}
	return has(t)
}
