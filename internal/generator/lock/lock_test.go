package lock_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tf"
)

// formatOne is what a released Jetway wrote. It must be read for good.
func formatOne(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/format1.lock")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func everything() *lock.Lock {
	members := lock.Fields{
		{Name: "a", JSON: "a", Type: lock.String, Use: lock.Optional, Conflicts: []string{"b", "c"}},
		{Name: "b", JSON: "b", Type: lock.Bool, Use: lock.Optional, Upstream: lock.String},
		{Name: "c", JSON: "c", Type: lock.Integer, Use: lock.Optional},
		{Name: "d", JSON: "d", Type: lock.Any, Use: lock.Computed},
		{Name: "e", JSON: "e", Type: lock.Object, Use: lock.Optional, Indexed: true, Fields: lock.Fields{
			{Name: "f", JSON: "f", Type: lock.MapOf(lock.ListOf(lock.Number)), Use: lock.Ignored, Removed: true},
		}},
	}
	return &lock.Lock{
		Header: lock.Header{Source: "example/x", Version: "1.2.3", Group: "x.jetway.io", Scope: "Both", Grouping: "Service"},
		Resources: []*lock.Resource{
			{Mode: tf.Provider, Type: "x", Kind: "ProviderConfig", Versions: []string{"v1alpha1"}, Fields: lock.Fields{
				{Name: "profile", JSON: "profile", Type: lock.String, Use: lock.Optional, Exposed: true, Restricted: true, SecretRef: "profileSecretRef"},
			}},
			{
				Mode: tf.Managed, Type: "x_net_rule", Service: "net", Kind: "Rule", Plural: "rules", Singular: "rule",
				Versions: []string{"v1beta1", "v1alpha1"}, NameField: "name", ImportID: "{{zone}}, {{name}}",
				Fields: lock.Fields{
					{Name: "allow", JSON: "allow", Type: lock.ListOf(lock.Object), Use: lock.Required, Min: 2, Max: 8, UpstreamMax: 4, Fields: members},
					{Name: "deny", JSON: "deny", Type: lock.Object, Use: lock.Optional, Upstream: lock.ListOf(lock.Object), Fields: members},
					{Name: "key", JSON: "key", Type: lock.String, Use: lock.Optional, Sensitive: true, SecretRef: "keySecretRef"},
					{
						Name: "vpc_ids", JSON: "vpcIds", Type: lock.ListOf(lock.String), Use: lock.Optional, Ref: "vpcIdRefs", Selector: "vpcIdSelector",
						Targets: []lock.Target{{Type: "x_vpc", Attribute: "id"}, {Data: true, Type: "x_vpc", Attribute: "meta.id"}},
					},
				},
			},
			{Mode: tf.Data, Type: "x_vpc", Kind: "VPCLookup", Plural: "vpclookups", Singular: "vpclookup", Versions: []string{"v1alpha1"}, Fields: lock.Fields{
				{Name: "odd name", JSON: "oddName", Type: lock.String, Use: lock.Computed},
			}},
		},
	}
}

func TestFormatOneIsRead(t *testing.T) {
	text := formatOne(t)
	utf16 := "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
	for name, text := range map[string]string{"as written": text, "from PowerShell": utf16, "with CR": strings.ReplaceAll(text, "\n", "\r"),
		"from Windows": "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")} {
		got, err := lock.Parse([]byte(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(everything(), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestFormatOneIsWritten(t *testing.T) {
	l := everything()
	got := l.Append(nil)
	for _, r := range l.Resources {
		got = r.Append(got)
	}
	if diff := cmp.Diff(formatOne(t), string(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDamageIsNamed(t *testing.T) {
	text := formatOne(t)
	for _, tc := range []struct{ old, damaged, want string }{
		{text, "", "empty or cut short"},
		{"format 1", "format 2", ":3: the file has format 2"},
		{"format 1\n", "", ":3: the file must start with its format"},
		{"\nprovider x", "\n<<<<<<< HEAD\nprovider x", ":7: a merge conflict"},
		{"provider x kind=ProviderConfig versions=v1alpha1\n", "", ":7: the line is indented"},
		{"data x_vpc", "managed x_net_rule", "x_net_rule is listed twice"},
		{"group=net", "group=../net", `"../net" cannot be a group`},
		{" versions=v1beta1,v1alpha1", "", "needs its versions"},
		{"    e e object optional indexed\n", "", ":16: the line is indented"},
		{"c c integer", "c c list(int)", `"list(int)" is not a type`},
		{"c c integer optional", "c b integer optional", "two fields are called b"},
		{"terraform example/x 1.2.3\n", "", "empty or cut short"},
		{"scope=Both", "scope=both", "api needs a scope and a grouping"},
		{" grouping=Service", "", "api needs a scope and a grouping"},
		{"kind=VPCLookup", "group=net kind=Rule", "two types have the kind Rule"},
		{"  key key", "\tkey key", "indented with a tab"},
		{"max=8", "max=-1", "not a number of items"},
		{"max=8", "most=8", `unknown setting "most"`},
		{"like=allow", "like=key", "names no earlier object"},
		{"e e object optional", "e e object optional like=allow", "names no earlier object"},
		{"like=allow\n", "like=allow\n    g g bool optional\n", "the line is indented"},
	} {
		_, err := lock.Parse([]byte(strings.Replace(text, tc.old, tc.damaged, 1)))
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("with %q for %.30q: got %v, want %q", tc.damaged, tc.old, err, tc.want)
		}
	}
}
