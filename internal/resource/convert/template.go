package convert

import (
	"regexp"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

var placeholder = regexp.MustCompile(`\{\{\s*([^{}\s]+)\s*\}\}`)

// ImportID returns the declared import ID of a resource with the given values.
// It returns "" when none is declared or one of its parts has no value.
func ImportID(r *descriptor.Resource, values tf.Object) string {
	complete := true
	id := placeholder.ReplaceAllStringFunc(importTemplate(r), func(match string) string {
		text, _ := Text(tf.Get(values, PatternPath(r.Root, placeholder.FindStringSubmatch(match)[1])))
		complete = complete && text != ""
		return text
	})
	if !complete {
		return ""
	}
	return id
}

// NameIn returns the part of an import ID that is the field bound to the
// external name, and reports whether id has the declared form at all.
func NameIn(r *descriptor.Resource, id string) (name string, matches bool) {
	template := importTemplate(r)
	var pattern strings.Builder
	last := 0
	for _, m := range placeholder.FindAllStringSubmatchIndex(template, -1) {
		pattern.WriteString(regexp.QuoteMeta(template[last:m[0]]))
		if template[m[2]:m[3]] == r.NameField {
			pattern.WriteString("(.+?)")
		} else {
			pattern.WriteString(".+?")
		}
		last = m[1]
	}
	pattern.WriteString(regexp.QuoteMeta(template[last:]))
	groups := regexp.MustCompile("(?s)^" + pattern.String() + "$").FindStringSubmatch(id)
	if len(groups) > 1 {
		name = groups[1]
	}
	return name, groups != nil
}

// ImportFields returns the dotted paths of the attributes in the declared import ID.
func ImportFields(r *descriptor.Resource) []string {
	var fields []string
	for _, match := range placeholder.FindAllStringSubmatch(importTemplate(r), -1) {
		fields = append(fields, match[1])
	}
	return fields
}

// DeclaresImportID reports whether jetway.yaml says how to import the resource.
func DeclaresImportID(r *descriptor.Resource) bool { return importTemplate(r) != "" }

func importTemplate(r *descriptor.Resource) string {
	if r.ImportID == "" && r.NameField != "" {
		return "{{" + r.NameField + "}}"
	}
	return r.ImportID
}
