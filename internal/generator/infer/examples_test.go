package infer

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/registrydocs"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// document makes docs from pages, by type. A line that starts with * describes an argument. Any
// other is a block of the page's example, written as "type { arguments }" with ; between those.
func document(t *testing.T, p *schema.Provider, pages map[string]string) *providerdocs.Docs {
	t.Helper()
	files := fstest.MapFS{}
	for name, text := range pages {
		var example, arguments strings.Builder
		for i, line := range strings.Split(text, "\n") {
			if kind, body, _ := strings.Cut(line, " "); kind == "*" {
				fmt.Fprintln(&arguments, line)
			} else {
				fmt.Fprintf(&example, "resource \"x_%s\" \"n%d\" %s\n", kind, i, strings.NewReplacer("{ ", "{\n", " }", "\n}", "; ", "\n").Replace(body))
			}
		}
		files["docs/resources/"+name+".md"] = &fstest.MapFile{
			Data: fmt.Appendf(nil, "# x_%s\n\n## Example Usage\n\n```hcl\n%s```\n\n## Argument Reference\n\n%s", name, &example, &arguments),
		}
	}
	docs, err := registrydocs.Read(files, p)
	if err != nil {
		t.Fatal(err)
	}
	return docs
}

func TestExamples(t *testing.T) {
	// In each case, the references of the last type are checked, without the docs and with them.
	for name, c := range map[string]struct {
		schema        string
		pages         map[string]string
		without, with []string
	}{
		"an example shows what no name does": {
			"queue: arn=\nhook: arn=\nalert: endpoint! retry.sink",
			map[string]string{"alert": "alert { endpoint = x_queue.a.arn; retry { sink = x_queue.a.arn } }\nalert { endpoint = x_hook.a.arn }\nalert { endpoint = x_queue.b.arn }"},
			nil, []string{"endpoint queue.arn", "endpoint hook.arn", "retry.sink queue.arn"},
		},
		"an example on another page counts, but less": {
			"queue: arn=\nhook: arn=\nalert: endpoint!",
			map[string]string{"hook": "alert { endpoint = x_hook.a.arn }\nalert { endpoint = x_hook.b.arn }", "alert": "alert { endpoint = x_queue.a.arn }"},
			nil, []string{"endpoint queue.arn", "endpoint hook.arn"},
		},
		"an example corrects the attribute": {
			"vault: name! arn=\nplan: vault!", map[string]string{"plan": "plan { vault = x_vault.a.arn }"},
			[]string{"vault vault.name"}, []string{"vault vault.arn"},
		},
		"where examples differ, the schema's attribute stays": {
			"vault: name!\nplan: vault!", map[string]string{"plan": "plan { vault = x_vault.a.id }\nplan { vault = x_vault.a.id }\nplan { vault = x_vault.a.name }"},
			[]string{"vault vault.name"}, []string{"vault vault.name"},
		},
		"an example replaces a target that fits the name worse": {
			"lb_target_group: arn=\nfleet_group: arn=\nfleet_job: target_group_arn", map[string]string{"fleet_job": "fleet_job { target_group_arn = x_lb_target_group.a.arn }"},
			[]string{"target_group_arn fleet_group.arn"}, []string{"target_group_arn lb_target_group.arn"},
		},
		"a value that is passed on leads to where it came from": {
			"store: name!\nstore_rule: store!\nflow: source!", map[string]string{"flow": "flow { source = x_store_rule.a.store }"},
			nil, []string{"source store.name", "source store_rule.store"},
		},
		"the thing comes before what holds its ID": {
			"table:\nnet: main_table_id=\nroute: table_id!", map[string]string{"route": "route { table_id = x_net.a.main_table_id }"},
			[]string{"table_id table.id"}, []string{"table_id table.id", "table_id net.main_table_id"},
		},
		"a data source stands for its resource": {
			"image:\nvm: boot! zone", map[string]string{"vm": "vm { boot = data.x_image.a.id; zone = data.x_zones.a.first }"},
			nil, []string{"boot image.id"},
		},
		"lists and numbers refer too": {
			"team: serial=#\nrule: reviewers*#", map[string]string{"rule": "rule { reviewers = [x_team.a.serial, 7] }"},
			nil, []string{"reviewers team.serial"},
		},
		"a part of a string is no reference": {
			"store: arn=\ngrant: scope!", map[string]string{"grant": `grant { scope = "${x_store.a.arn}/*" }`}, nil, nil,
		},
		"a setting that is repeated is none": {
			"net: name! region= size\nvm: region size", map[string]string{"vm": "vm { region = x_net.a.region; size = x_net.a.size }"}, nil, nil,
		},
		"nor is a name that is taken from another's": {
			"net: name!\nvm: name!", map[string]string{"vm": "vm { name = x_net.a.name }"}, nil, nil,
		},
		"nor a plain value that one example fills in": {
			"db: address=\nparameter: content!",
			map[string]string{"parameter": strings.Repeat("parameter { content = \"a\" }\n", 4) + "parameter { content = x_db.a.address }"}, nil, nil,
		},
		"what is secret, or not in the schema, is left out": {
			"key: secret=?\nvm: a b c d?",
			map[string]string{"vm": "vm { a = x_key.a.secret; b = x_key.a.gone; c = y_key.a.id; d = x_key.a.id; e = x_key.a.id }"}, nil, nil,
		},
		"a field with no example follows those of its name": {
			"login: accessor=\nmfa_app: mount_accessor!\nmfa_sms: mount_accessor!\nmfa_card: mount_accessor!",
			map[string]string{"mfa_app": "mfa_app { mount_accessor = x_login.a.accessor }\nmfa_sms { mount_accessor = x_login.a.accessor }"},
			nil, []string{"mount_accessor login.accessor"},
		},
		"the docs' descriptions serve where the schema has none": {
			"fn_function: arn=\nfn_layer:\nrole: name!\npool: on_login role",
			map[string]string{"pool": "* `on_login` - (Optional) ARN of the Fn function to call.\n* `role` - (Optional) Valid values are `admin` and `guest`."},
			[]string{"role role.name"}, []string{"on_login fn_function.arn"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := provider(c.schema)
			if diff := cmp.Diff(c.without, referencesOfLast(t, c.schema, References(p, nil))); diff != "" {
				t.Errorf("without docs (-want +got):\n%s", diff)
			}
			if diff := cmp.Diff(c.with, referencesOfLast(t, c.schema, References(p, document(t, p, c.pages)))); diff != "" {
				t.Errorf("with docs (-want +got):\n%s", diff)
			}
		})
	}
}

// Examples that refer to each other in a ring must not be followed for ever.
func TestExamplesInARing(t *testing.T) {
	const text = "left: token\nright: token"
	p := provider(text)
	result := References(p, document(t, p, map[string]string{"left": "left { token = x_right.a.token }\nright { token = x_left.a.token }"}))
	if got := referencesOfLast(t, text, result); got != nil {
		t.Errorf("got %q, though neither resource makes the value", got)
	}
}
