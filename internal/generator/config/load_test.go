package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

const header = `apiVersion: jetway.io/v1alpha1
kind: Provider
terraform: {source: hashicorp/aws, version: 6.40.0}
`

func parse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse(FileName, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

var byValue = cmp.Options{cmpopts.IgnoreTypes(Position{}), cmpopts.IgnoreUnexported(Selection{})}

func TestLoadReadsEveryKey(t *testing.T) {
	got, err := Load("testdata")
	if err != nil {
		t.Fatal(err)
	}
	want := &Config{
		Name:      "amazon",
		Terraform: Terraform{Source: "hashicorp/aws", Version: "6.40.0"},
		API: API{
			Group: "aws.example.org", NamespacedGroup: "aws.m.example.org", Version: "v1beta1", Scope: ScopeBoth, Grouping: GroupingFlat, Conventions: ConventionsJetway,
		},
		Docs:   filepath.Join("testdata", "upstream", "docs"),
		Output: "out",
		Resources: Selection{
			Include: []Pattern{{Text: "aws_s3_*"}, {Text: "aws_vpc"}},
			Exclude: []Pattern{{Text: "*_acl"}},
			Rules: []Rule{
				{Pattern: Pattern{Text: "aws_*"}, Fields: FieldRules{
					{Path: Pattern{Text: "*.kms_key_id"}, References: []Reference{}},
					{Path: Pattern{Text: "tags_all"}, Omit: new(true)},
				}},
				{
					Pattern: Pattern{Text: "aws_vpc"}, Group: "ec2", Kind: "VPC", Plural: "vpcs", Version: "v1beta1",
					ExternalName: &ExternalName{Field: "name", ImportID: "{{region}}/{{name}}"},
					Volatile:     []Pattern{{Text: "last_seen"}},
					Fields: FieldRules{
						{Path: Pattern{Text: "rule"}, Name: "rules", Shape: ShapeList, Sensitive: new(false), Companion: &Companion{Name: "rotation"}},
						{Path: Pattern{Text: "target"}, References: []Reference{
							{Resource: "aws_s3_bucket", Attribute: "arn"}, {DataSource: "aws_vpc", Attribute: "id"},
						}},
					},
				},
			},
		},
		DataSources: Selection{
			Include: []Pattern{{Text: "aws_vpc"}},
			Rules:   []Rule{{Pattern: Pattern{Text: "aws_vpc"}, Group: "ec2"}},
		},
		Provider:         Provider{Version: "v1beta1", Fields: FieldRules{{Path: Pattern{Text: "profile"}, Restricted: new(true)}}},
		ConnectionStores: []ConnectionStore{StoreVault},
	}
	if diff := cmp.Diff(want, got, byValue); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got, want := got.Resources.Rules[1].Fields[1].References[1].Pos.String(), filepath.Join("testdata", FileName)+":29:13"; got != want {
		t.Errorf("a reference is at %s, want %s", got, want)
	}
}

func TestDefaults(t *testing.T) {
	want := &Config{
		Name:      "aws",
		Terraform: Terraform{Source: "hashicorp/aws", Version: "6.40.0"},
		API: API{
			Group: "aws.jetway.io", NamespacedGroup: "aws.m.jetway.io", Version: "v1alpha1", Scope: ScopeNamespaced, Grouping: GroupingService, Conventions: ConventionsJetway,
		},
		Provider: Provider{Version: "v1alpha1"},
		Output:   ".",
	}
	if diff := cmp.Diff(want, parse(t, header), byValue); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOneResultHoweverTheFileWasSaved(t *testing.T) {
	content, err := os.ReadFile(filepath.Join("testdata", FileName))
	if err != nil {
		t.Fatal(err)
	}
	clean := string(content)
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	powerShell, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	replaced := func(old, with string) string {
		if !strings.Contains(clean, old) {
			t.Fatalf("the sample has no %q", old)
		}
		return strings.Replace(clean, old, with, 1)
	}
	for name, text := range map[string]string{
		"BOM": "\uFEFF" + clean, "CRLF": crlf, "PowerShell": powerShell,
		"document markers":     "---\n" + clean + "---\n",
		"version as a number":  replaced("6.40.0", "6.40"),
		"version as a tag":     replaced("6.40.0", "v6.40.0"),
		"version as exact":     replaced("6.40.0", `"= 6.40.0"`),
		"source with capitals": replaced("hashicorp/aws", "HashiCorp/AWS"),
		"yes for true":         replaced("omit: true", "omit: Yes"),
		"one item, no list":    replaced("[last_seen]", "last_seen"),
		"backslashes":          replaced("upstream/docs", `upstream\docs`),
		"merge key":            replaced("    group: ec2\n", "    <<: {group: ec2, kind: Overridden}\n"),
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(parse(t, clean), parse(t, text), byValue); diff != "" {
				t.Errorf("(-clean +variant):\n%s", diff)
			}
		})
	}
}

func TestSelects(t *testing.T) {
	for name, c := range map[string]struct{ yaml, resources, dataSources string }{
		"everything by default":  {"", "a1 a2 b1", "a1 a2 b1"},
		"data sources follow":    {"include: [a*]\nexclude: ['?2']", "a1", "a1"},
		"an include of its own":  {"exclude: [b1]\ndataSources: {include: ['[ab]1']}", "a1 a2", "a1 b1"},
		"an exclude of its own":  {"include: [a*]\ndataSources: {exclude: [a1]}", "a1 a2", "a2"},
		"an empty list is none":  {"dataSources: {include: []}", "a1 a2 b1", ""},
		"no value means not set": {"include:", "a1 a2 b1", "a1 a2 b1"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := parse(t, header+c.yaml)
			selected := func(s *Selection) string {
				var names []string
				for _, name := range []string{"a1", "a2", "b1"} {
					if s.Selects(name) {
						names = append(names, name)
					}
				}
				return strings.Join(names, " ")
			}
			if r, d := selected(&cfg.Resources), selected(&cfg.DataSources); r != c.resources || d != c.dataSources {
				t.Errorf("got resources %q and data sources %q, want %q and %q", r, d, c.resources, c.dataSources)
			}
		})
	}
}

func TestAllMistakesAreReportedTogether(t *testing.T) {
	_, err := Parse(FileName, []byte(`apiVersion: jetway.io/v1alpha1
kind: Provider
terraform: {source: aws, version: "~> 6.0"}
api: {scope: namespaced}
inclde: [a]
resources:
  aws_vpc:
    kind: PrefixList
    externalName: {importId: "{id}"}
    fields:
      rule[0].name: {omit: maybe}
      vpc_id: {references: [{attribute: id}], restricted: true}
  aws_vpc: {}
`))
	if _, ok := errors.AsType[*Errors](err); !ok {
		t.Fatalf("got %v, want Errors", err)
	}
	want := []string{
		`jetway.yaml:3:21: provider source "aws" is not [HOST/]NAMESPACE/TYPE, such as hashicorp/aws`,
		`jetway.yaml:3:35: provider version "~> 6.0" is not one exact release, such as 6.46.0`,
		`jetway.yaml:4:14: api.scope must be Namespaced or Cluster or Both, not "namespaced"; did you mean "Namespaced"?`,
		`jetway.yaml:5:1: unknown key "inclde" in the file; did you mean "include"?`,
		`jetway.yaml:8:11: resources.aws_vpc.kind must not end in List, because Kubernetes tools take such a kind for a list of objects`,
		`jetway.yaml:9:30: resources.aws_vpc.externalName.importId must be text with at least one {{path}}, such as "{{role}}/{{policy_arn}}", not "{id}"`,
		`jetway.yaml:11:7: a field path has no indexes; write "rule.name"`,
		`jetway.yaml:11:28: resources.aws_vpc.fields.rule[0].name.omit must be true or false, not "maybe"`,
		`jetway.yaml:12:29: each item of resources.aws_vpc.fields.vpc_id.references needs either resource or dataSource`,
		`jetway.yaml:12:47: unknown key "restricted" in resources.aws_vpc.fields.vpc_id; the keys are companion, name, omit, plain, ref, references, required, selector, sensitive, shape`,
		`jetway.yaml:13:3: "aws_vpc" appears twice in resources; the first is on line 7`,
	}
	if diff := cmp.Diff(want, strings.Split(err.Error(), "\n")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestParseNamesTheCause(t *testing.T) {
	// Each level merges the one before it ten times.
	bomb := header + "resources:\n  r0: &r0 {group: a}\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("  r%d: &r%d {<<: [%s]}\n", i, i, strings.Repeat(fmt.Sprintf("*r%d,", i-1), 10))
	}
	for name, c := range map[string]struct{ text, want string }{
		"empty":              {"# nothing\n", "the file is empty"},
		"not a mapping":      {"- a", ":1:1: the file must be a mapping"},
		"missing keys":       {"name: a", "terraform is missing"},
		"missing version":    {"terraform: {source: a/b}", ":1:12: terraform.version is missing"},
		"two documents":      {header + "---\n" + header, ":5:1: a second YAML document"},
		"tab":                {header + "api:\n\tscope: Both", ":5: invalid YAML: this line is indented with a tab"},
		"code fence":         {"```yaml\n" + header, ":1: invalid YAML: this line is a Markdown code fence"},
		"no-break space":     {header + "name:\u00a0aws\noutput: .", ":4: invalid YAML: this line has a no-break space"},
		"bare glob":          {header + "exclude:\n  - *_acl", ":5: invalid YAML: unknown anchor '_acl' referenced; a leading * starts an alias"},
		"bare template":      {header + "resources: {a: {externalName: {importId: {{id}}}}}", "put it in quotes"},
		"broken glob":        {header + "include: ['a[']", `"a[" in an item of include is not a valid glob`},
		"wrong shape":        {header + "resources: [aws_vpc]", ":4:12: resources must be a mapping, not a list"},
		"group":              {header + "api: {group: aws}", "api.group must be a lower-case domain name"},
		"reserved key":       {header + "resources: {a: {connectionDetails: {attribute.x: y}}}", `keys that start with "attribute." are Jetway's own`},
		"bad Secret key":     {header + "resources: {a: {connectionDetails: {a/b: y}}}", "a key of resources.a.connectionDetails must be at most 253 letters"},
		"indexed detail":     {header + "resources: {a: {connectionDetails: {x: node.0.host}}}", `write "node.host"`},
		"glob as detail":     {header + "resources: {a: {connectionDetails: {x: 'a*'}}}", "its path cannot be a glob"},
		"Kubernetes's group": {header + "api: {group: aws.k8s.io}", "Kubernetes keeps k8s.io and kubernetes.io"},
		"its other domain":   {header + "api: {group: kubernetes.io}", "Kubernetes keeps k8s.io and kubernetes.io"},
		"bare domain":        {header + "api: {group: example.com}", "would be in example.m.com, outside that domain; put the provider's name first, as in NAME.example.com"},
		"longer suffix":      {header + "api: {group: example.co.uk}", "would be in example.m.co.uk"},
		"Latin-1":            {header + "# Z\xfcrich", "line 4 has the byte 0xFC"},
		"merge cycle":        {header + "api: &a {<<: *a}", "api merges itself"},
		"alias bomb":         {bomb, "the file expands to more than"},
		"too large":          {header + strings.Repeat("\n", maxBytes), "the limit is 4 MiB"},
		"too deep":           {header + "include: " + strings.Repeat("[", 20_000), "exceeded max depth"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := Parse(FileName, []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error with %q", err, c.want)
			}
		})
	}
}

func TestGroupsUnderOnesOwnDomain(t *testing.T) {
	for _, group := range []string{"aws.example.com", "aws.example.co.uk", "aws.x-k8s.io", "aws.k8s.io.example.org", "aws.corp.internal"} {
		if cfg, err := Parse(FileName, []byte(header+"api: {group: "+group+"}")); err != nil || cfg.API.Group != group {
			t.Errorf("%s: %v", group, err)
		}
	}
}
