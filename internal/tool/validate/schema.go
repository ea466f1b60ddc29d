package validate

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/jetway-io/jetway/internal/text/suggest"
)

// admit reports what the API server would refuse in a create with strict field
// validation, which is kubectl's default. It leaves the object as it would be stored.
func (c *checker) admit(ctx context.Context, o *object, k *kind) {
	misshapes := slices.DeleteFunc(findMisshapen(k.schema.Structural, o.value, ""), func(m misshapen) bool {
		return misshapen{path: "status"}.covers(m.path)
	})
	for _, m := range misshapes {
		c.add(o, StageSchema, m.path, m.message)
	}
	explained := func(path string) bool {
		return slices.ContainsFunc(misshapes, func(m misshapen) bool { return m.covers(path) })
	}
	if !explained("metadata") {
		c.metadata(o, k)
	}
	for _, path := range k.schema.Decode(o.value) {
		if !explained(path) {
			c.add(o, StageSchema, path, unknownField(k.schema.Structural, path))
		}
	}
	delete(o.value, "status") // A create ignores it.
	for _, e := range k.schema.Validate(ctx, o.value) {
		if path, message := explain(e); !explained(path) && !o.embedding.suppresses(path, e.Type == field.ErrorTypeRequired || message == isRequired) {
			c.add(o, StageSchema, path, message)
		}
	}
}

func (c *checker) metadata(o *object, k *kind) {
	meta, _, unknown, err := objectmeta.GetObjectMetaWithOptions(o.value, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		path, message := malformed(o.value["metadata"], err)
		c.add(o, StageSchema, path, message)
		return
	}
	for _, path := range unknown {
		c.add(o, StageSchema, path, "unknown field"+suggest.Hint(strings.TrimPrefix(path, "metadata."), metadataFields()))
	}
	if meta == nil {
		meta = &metav1.ObjectMeta{}
	}
	// The server, kubectl and Crossplane fill these in.
	if meta.Name == "" && (meta.GenerateName != "" || o.embedding != nil) {
		meta.Name = meta.GenerateName[:min(len(meta.GenerateName), names.MaxGeneratedNameLength)] + "xxxxx"
	}
	if !k.Namespaced {
		meta.Namespace = ""
	} else if meta.Namespace == "" {
		meta.Namespace = metav1.NamespaceDefault
	}
	meta.Generation, meta.ManagedFields = 1, nil
	for _, e := range apivalidation.ValidateObjectMeta(meta, k.Namespaced, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata")) {
		path, message := explain(e)
		c.add(o, StageSchema, path, message)
	}
}

// malformed finds the usual cause of metadata that cannot be decoded.
func malformed(metadata any, err error) (path, message string) {
	fields, _ := metadata.(map[string]any)
	for _, name := range []string{"labels", "annotations"} {
		entries, _ := fields[name].(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if _, isText := entries[key].(string); !isText && entries[key] != nil {
				return "metadata." + name + "[" + key + "]", "must be a string; put it in quotes"
			}
		}
	}
	return "metadata", err.Error()
}

func metadataFields() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(metav1.ObjectMeta{}.SwaggerDoc())), func(name string) bool { return name == "" })
}

const isRequired = "is required"

// A rule about arguments stands on the spec, and names its field in its message.
var ruleMessage = regexp.MustCompile(`^(spec\.forProvider\.\S+) (?:is a required parameter|(conflicts with \S+))$`)

// explain returns an error's field, and its message without that.
func explain(e *field.Error) (path, message string) {
	if match := ruleMessage.FindStringSubmatch(e.Detail); match != nil && match[2] != "" {
		return match[1], match[2]
	} else if match != nil {
		return match[1], isRequired
	}
	if _, rest, found := strings.Cut(e.Detail, e.Field+" in body "); found {
		return e.Field, rest
	}
	switch {
	case e.Type == field.ErrorTypeRequired && e.Detail == "":
		return e.Field, isRequired
	case e.Type == field.ErrorTypeInvalid && (e.BadValue == "object" || e.BadValue == field.OmitValueType{}):
		return e.Field, e.Detail // It is a CEL rule's message.
	}
	return e.Field, e.ErrorBody()
}

// unknownField explains a path that the API server would prune.
func unknownField(s *structural.Structural, path string) string {
	for rest := path; s != nil && rest != ""; {
		var next *structural.Structural
		switch {
		case s.Items != nil:
			_, rest, _ = strings.Cut(rest, "]")
			next, rest = s.Items, strings.TrimPrefix(rest, ".")
		case s.AdditionalProperties != nil:
			_, rest, _ = strings.Cut(rest, ".")
			next = s.AdditionalProperties.Structural
		default:
			name := rest[:strings.IndexAny(rest+".", ".[")]
			property, known := s.Properties[name]
			if !known {
				return "unknown field" + hint(s, rest)
			}
			next, rest = &property, strings.TrimPrefix(rest[len(name):], ".")
		}
		s = next
	}
	return "unknown field"
}

// hint ends a message about a name that an object's schema lacks.
func hint(s *structural.Structural, name string) string {
	known := slices.Collect(maps.Keys(s.Properties))
	if slices.Contains(known, name+"SecretRef") {
		return "; the value is sensitive, so put it in a Secret and set " + name + "SecretRef"
	}
	for _, inner := range []string{"forProvider", "config"} {
		if _, there := s.Properties[inner].Properties[name]; there {
			return "; it belongs under " + inner
		}
	}
	return suggest.Hint(name, known)
}
