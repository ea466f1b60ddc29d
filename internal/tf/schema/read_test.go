package schema

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func acme() *Provider {
	text, boolean, number := &Type{Kind: String}, &Type{Kind: Bool}, &Type{Kind: Number}
	of := func(kind Kind, elem *Type) *Type { return &Type{Kind: kind, Elem: elem} }
	object := func(fields ...*Field) *Type { return &Type{Kind: Object, Fields: fields} }
	return &Provider{
		Address: "registry.opentofu.org/example/acme",
		Config:  &Resource{Fields: Fields{{Name: "token", Type: text, Optional: true, Sensitive: true}}},
		Resources: map[string]*Resource{"acme_server": {Description: "A server in Zürich.", Version: 3, Fields: Fields{
			{Name: "any", Type: &Type{Kind: Dynamic}, Optional: true},
			{Name: "disk", Form: Block, Type: of(List, object()), Required: true, MinItems: 1, MaxItems: 1, Description: "The disk."},
			{Name: "grid", Type: of(Map, of(List, of(Set, number))), Optional: true, Deprecated: true},
			{Name: "key_wo", Type: text, Optional: true, WriteOnly: true},
			{Name: "labels", Form: Block, Type: of(Map, object()), Optional: true},
			{Name: "limits", Form: GroupBlock, Type: object(), Optional: true},
			{Name: "nics", Form: Block, Type: of(Set, object()), Optional: true, Deprecated: true},
			{Name: "owner", Computed: true, Type: object(
				&Field{Name: "admin", Form: Member, Type: boolean, Optional: true},
				&Field{Name: "name", Form: Member, Type: text},
			)},
			{Name: "pair", Type: &Type{Kind: Tuple, Elems: []*Type{text, boolean}}, Required: true, Description: "Two <things>."},
			{Name: "routes", Form: NestedAttribute, Optional: true, MaxItems: 4, Type: of(Map, object(
				&Field{Name: "via", Type: text, Required: true},
			))},
			{Name: "timeouts", Form: Block, Optional: true, Type: object(&Field{Name: "create", Type: text, Optional: true})},
		}}},
		DataSources: map[string]*Resource{"acme_zone": {Fields: Fields{{Name: "id", Type: number, Computed: true}}}},
		Extras:      map[Extra][]string{Function: {"parse"}},
	}
}

func TestReadGivesOneTreeHoweverTheFileWasSaved(t *testing.T) {
	clean, err := os.ReadFile("testdata/acme.json")
	if err != nil {
		t.Fatal(err)
	}
	crlf := bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))
	powerShell, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(crlf)
	if err != nil {
		t.Fatal(err)
	}
	var zipped, written bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err = zipper.Write(clean)
	if err := errors.Join(err, zipper.Close(), Write(&written, acme())); err != nil {
		t.Fatal(err)
	}

	for name, content := range map[string][]byte{
		"clean": clean, "BOM": append([]byte("\uFEFF"), clean...), "CRLF": crlf,
		"PowerShell": powerShell, "gzip": zipped.Bytes(), "from Write": written.Bytes(),
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Read(bytes.NewReader(content), "example/acme")
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(acme(), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestFieldsGet(t *testing.T) {
	fields := acme().Resources["acme_server"].Fields
	for _, f := range fields {
		if fields.Get(f.Name) != f {
			t.Errorf("Get(%q) missed the field", f.Name)
		}
	}
	if got := fields.Get("disks"); got != nil {
		t.Errorf("Get of an unknown name gave %q", got.Name)
	}
}

func TestReadPicksTheProvider(t *testing.T) {
	var entries []string
	for _, address := range []string{
		"registry.opentofu.org/a/one", "registry.terraform.io/a/one", "registry.opentofu.org/Big/two",
		"registry.terraform.io/b/one", "tf.example.org/a/three", "legacy",
	} {
		entries = append(entries, fmt.Sprintf(`%q: {"resource_schemas": {"x_y": {"block": {}}}}`, address))
	}
	text := `{"format_version": "1.0", "provider_schemas": {` + strings.Join(entries, ",") + `}}`

	for source, want := range map[string]string{
		"registry.terraform.io/a/one":   "registry.terraform.io/a/one",
		"registry.opentofu.org/a/one":   "registry.opentofu.org/a/one",
		"b/one":                         "registry.terraform.io/b/one",
		"registry.terraform.io/big/two": "registry.opentofu.org/Big/two",
		"tf.example.org/a/three":        "tf.example.org/a/three",
		"hashicorp/legacy":              "legacy",
	} {
		if got, err := Read(strings.NewReader(text), source); err != nil || got.Address != want {
			t.Errorf("source %s: got %+v, %v; want %s", source, got, err, want)
		}
	}
	// A private registry's provider is not the public one of the same name.
	for _, source := range []string{"", "a/three", "c/one"} {
		if _, err := Read(strings.NewReader(text), source); err == nil || !strings.Contains(err.Error(), "tf.example.org/a/three") {
			t.Errorf("source %q: got %v, want an error that lists the providers", source, err)
		}
	}
}

func withBlock(block string) string {
	return `{"format_version":"1.0","provider_schemas":{"a/b":{"resource_schemas":{"b_c":{"block":` + block + `}}}}}`
}

func withType(typ string) string {
	return withBlock(`{"attributes":{"f":{"optional":true,"type":` + typ + `}}}`)
}

func TestReadNamesTheCause(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"empty":           {" \n", "the schema is empty"},
		"CLI error":       {"Error: Inconsistent lock file\n", `starts with "Error: Inconsistent lock file"`},
		"cut short":       {withBlock("{}")[:40], "cut short at line 1"},
		"trailing comma":  {"{\n\"a\": 1,\n}", "line 3, column 1: invalid JSON"},
		"appended twice":  {withBlock("{}") + "\n" + withBlock("{}"), "line 2, column 1: more text follows"},
		"array":           {"[]", "a JSON array, not a provider schema"},
		"state":           {`{"version":4,"terraform_version":"1.11.5"}`, "a Terraform state or plan"},
		"before init":     {`{"format_version":"1.0"}`, "after `tofu init`"},
		"other JSON":      {`{"name":"x"}`, "has no provider_schemas"},
		"future format":   {strings.Replace(withBlock("{}"), "1.0", "2.0", 1), `format_version "2.0"`},
		"null provider":   {`{"provider_schemas":{"a/b":null}}`, "no resources and no data sources"},
		"null block":      {withBlock("null"), `resource b_c: "block" is missing`},
		"path as a name":  {strings.Replace(withBlock("{}"), "b_c", "../c", 1), `"../c": a type name holds only`},
		"null field":      {withBlock(`{"attributes":{"f":null}}`), "field f: its schema is null"},
		"quoted flag":     {withBlock(`{"attributes":{"f":{"optional":"true"}}}`), `unexpected string in "optional"`},
		"no flags":        {withBlock(`{"attributes":{"f":{"type":"bool"}}}`), "neither required, optional nor computed"},
		"no type":         {withBlock(`{"attributes":{"f":{"optional":true}}}`), `field f: "type" is missing`},
		"unknown type":    {withType(`["object",{"m":"text"}]`), `field f.m: "text" is not a Terraform type`},
		"bare collection": {withType(`"list"`), `"list" is not a Terraform type`},
		"unknown nesting": {withBlock(`{"block_types":{"f":{"nesting_mode":"bag","block":{}}}}`), `field f: unknown nesting_mode "bag"`},
		"name used twice": {withBlock(`{"attributes":{"f":{}},"block_types":{"f":{}}}`), "both an attribute and a block"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := Read(strings.NewReader(c.text), ""); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error with %q", err, c.want)
			}
		})
	}
}

type endlessSpace struct{}

func (endlessSpace) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = ' '
	}
	return len(p), nil
}

func TestReadHoldsToItsLimits(t *testing.T) {
	blocks := func(depth int) io.Reader {
		return strings.NewReader(withBlock(
			strings.Repeat(`{"block_types":{"f":{"nesting_mode":"list","block":`, depth) + "{}" + strings.Repeat("}}}", depth)))
	}
	lists := func(depth int) io.Reader {
		return strings.NewReader(withType(strings.Repeat(`["list",`, depth-1) + `"bool"` + strings.Repeat("]", depth-1)))
	}
	// Fields count each time that a shared type is used.
	wide := `{"optional":true,"type":["tuple",[` + strings.Repeat(`"bool",`, 9999) + `"bool"]]}`
	var many []string
	for i := range maxFields / 10000 {
		many = append(many, fmt.Sprintf(`"f%d":%s`, i, wide))
	}

	for name, c := range map[string]struct {
		input io.Reader
		want  error
	}{
		"blocks at the limit":     {blocks(maxDepth), nil},
		"blocks over it":          {blocks(maxDepth + 1), ErrLimit},
		"blocks far over it":      {blocks(100_000), ErrLimit},
		"a type at the limit":     {lists(maxDepth), nil},
		"a type over it":          {lists(maxDepth + 1), ErrLimit},
		"too many fields":         {strings.NewReader(withBlock(`{"attributes":{` + strings.Join(many, ",") + `}}`)), ErrLimit},
		"input that does not end": {endlessSpace{}, ErrLimit},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := Read(c.input, ""); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
}
