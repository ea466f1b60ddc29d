package generator

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestConnectionKeyAliases(t *testing.T) {
	const published = "resources:\n  'x_*': {connectionDetails: {user: name, key: key, id: id}}\n  x_s3_bucket: "
	run := func(schemaText, bucket string, before []byte) (*generator.Output, string) {
		in := generator.Input{Config: parseConfig(t, "x", published+bucket), Schema: readSchema(t, []byte(schemaText)), ImportPath: "example.org/x"}
		in.Config.Lock = before
		dir := t.TempDir()
		return generate(t, in, dir), dir
	}
	first, dir := run(mistakeSchema, "{connectionDetails: {id: null, class: rule.storage_class}}", nil)

	got := []map[string]string{first.Description.Resources[0].ConnectionDetails, first.Description.Resources[1].ConnectionDetails}
	if diff := cmp.Diff([]map[string]string{{"user": "name", "class": "rule.storage_class"}, {"key": "key"}}, got); diff != "" {
		t.Errorf("the keys of the bucket and the object (-want +got):\n%s", diff)
	}
	if page := string(readFile(t, dir, "docs/reference/s3/bucket.md")); !strings.Contains(page, "| `class` | `rule.storage_class` |\n| `user` | `name` |\n") {
		t.Errorf("the reference page lacks the keys:\n%s", page)
	}

	renamed := strings.Replace(mistakeSchema, " name:", " title:", 1)
	for name, tc := range map[string]struct {
		schema, bucket string
		want           []string
	}{
		"the same": {mistakeSchema, "{connectionDetails: {id: null, class: rule.storage_class}}", nil},
		"added":    {mistakeSchema, "{connectionDetails: {class: rule.storage_class}}", []string{"compatible: now also writes the connection key id"}},
		"removed":  {mistakeSchema, "{connectionDetails: {id: null}}", []string{"breaking: no longer writes the connection key class"}},
		"changed": {
			mistakeSchema, "{connectionDetails: {id: null, class: acl}}",
			[]string{"breaking: took the connection key class from rule.storage_class, and now takes it from acl"},
		},
		"renamed upstream": {
			strings.Replace(renamed, "{key: {", "{name: {type: string, computed: true}, key: {", 1),
			"{connectionDetails: {id: null, class: rule.storage_class, user: title}, fields: {title: {name: name}}}",
			[]string{"absorbed: now takes the connection key user from title, the new name of name"},
		},
	} {
		second, _ := run(tc.schema, tc.bucket, first.Lock)
		before, err := lock.Parse(first.Lock)
		check.Must(t, err)
		after, err := lock.Parse(second.Lock)
		check.Must(t, err)
		var changes []string
		for _, c := range compat.Locks(before, after) {
			if c.Category == compat.ConnectionKeyChanged && c.Kind == "Bucket" {
				changes = append(changes, string(c.Severity)+": "+c.Message)
			}
		}
		if diff := cmp.Diff(tc.want, changes); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
