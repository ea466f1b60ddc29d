package generator

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tool/project"
)

const identifierSchema = `
resource_schemas:
  x_app_role:
    block:
      attributes:
        id: {type: string, computed: true}
        url: {type: string, computed: true}
        role_id: {type: string, computed: true}
        client_id: {type: string, optional: true}
        client_secret: {type: string, computed: true, sensitive: true}
        admin_username: {type: string, optional: true}
        private_ip: {type: string, optional: true, computed: true}
        reader_endpoint: {type: [list, [object, {address: string, port: number, zone: string}]], computed: true}
        callback_url: {type: string, optional: true}
        network_id: {type: string, optional: true}
        public_ip: {type: bool, computed: true}
        host: {type: string, computed: true, deprecated: true}
        uri: {type: string, computed: true, sensitive: true}
        email: {type: string, optional: true}
      block_types:
        login: {nesting_mode: single, block: {attributes: {user: {type: string, optional: true}, password: {type: string, optional: true, sensitive: true}}}}
        peer: {nesting_mode: list, block: {attributes: {user: {type: string, optional: true}, password: {type: string, optional: true, sensitive: true}}}}
`

func TestIdentifiers(t *testing.T) {
	run := func(schemaText, settings string, before []byte) (*generator.Output, string) {
		in := generator.Input{Config: parseConfig(t, "x", settings), Schema: readSchema(t, []byte(schemaText)), ImportPath: "example.org/x"}
		in.Config.Lock = before
		dir := t.TempDir()
		return generate(t, in, dir), dir
	}
	want := map[string]string{
		"attribute.id": "id", "attribute.url": "url", "attribute.role_id": "role_id", "attribute.client_id": "client_id",
		"attribute.admin_username": "admin_username", "attribute.private_ip": "private_ip", "attribute.login.user": "login.user",
		"attribute.reader_endpoint.0.address": "reader_endpoint.address", "attribute.reader_endpoint.0.port": "reader_endpoint.port",
	}
	const omit = "api: {grouping: Flat}\nresources: {x_app_role: {fields: {email: {omit: true}"
	first, dir := run(identifierSchema, omit+"}}}", nil)
	check.Equal(t, "the identifiers", first.Description.Resources[0].Identifiers, want)
	if page := string(readFile(t, dir, "docs/reference/approle.md")); !strings.Contains(page, "| `attribute.reader_endpoint.0.port` | `reader_endpoint.port` |") {
		t.Errorf("the reference page lacks the keys:\n%s", page)
	}

	t.Log("A published key outlives a rename, a deprecation and a change of shape. It goes with its field, and the report says so.")
	next := strings.NewReplacer(" url:", " location:", "role_id: {", "role_id: {deprecated: true, ", " private_ip:", " other:",
		"admin_username: {type: string", "admin_username: {type: [list, string]",
		"[list, [object, {address: string, port: number, zone: string}]]", "[object, {address: string, port: number, zone: string}]").Replace(identifierSchema)
	second, _ := run(next, omit+", location: {name: url}}}}", first.Lock)
	want["attribute.url"] = "location"
	delete(want, "attribute.private_ip")
	want["attribute.reader_endpoint.address"], want["attribute.reader_endpoint.port"] = "reader_endpoint.address", "reader_endpoint.port"
	check.Equal(t, "the identifiers after an upgrade", second.Description.Resources[0].Identifiers, want)
	before, err := lock.Parse(first.Lock)
	check.Must(t, err)
	after, err := lock.Parse(second.Lock)
	check.Must(t, err)
	var lost []string
	for _, c := range compat.Locks(before, after) {
		if strings.Contains(c.Message, "connection Secret") {
			lost = append(lost, c.TerraformPath)
		}
	}
	check.Equal(t, "fields whose keys are reported lost", lost, []string{"private_ip"})

	upjet, _ := run(identifierSchema, "api: {conventions: Upjet}", nil)
	check.Equal(t, "the identifiers under Upjet's conventions", upjet.Description.Resources[0].Identifiers, nil)
}

func TestIdentifiersOfShippedKinds(t *testing.T) {
	got := map[string]string{}
	for _, name := range []string{"aws", "postgresql", "random"} {
		p, err := project.Open(t.Context(), testbed.Root("config", name))
		check.Must(t, err)
		described, err := p.Describe(t.Context())
		check.Must(t, err)
		for _, r := range described.Resources {
			got[r.Mode+" "+r.TerraformType] = strings.Join(slices.Sorted(maps.Values(r.Identifiers)), " ")
		}
	}
	for name, want := range map[string]string{
		"aws_sqs_queue": "arn id name url", "aws_iam_access_key": "id user", "postgresql_role": "id name", "random_password": "",
	} {
		check.Equal(t, name, got["managed "+name], want)
	}
}
