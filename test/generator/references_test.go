package generator

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/registrydocs"
	"github.com/jetway-io/jetway/internal/testing/check"
)

const plansSchema = `
provider: {block: {}}
resource_schemas:
  x_vault: &target
    block:
      attributes:
        id: &output {type: string, computed: true}
        arn: *output
        name: {type: string, required: true}
  x_role: *target
  x_queue: *target
  x_plan:
    block:
      attributes:
        id: *output
        vault: &input {type: string, optional: true}
        role: *input
        notify: *input
`

// The page gives one reference another attribute, shows that one is wrong, and adds one.
const planPage = "# x_plan\n\n## Example Usage\n\n```hcl\n" + `resource "x_plan" "daily" {
  vault  = x_vault.main.arn
  notify = x_queue.main.arn
}
` + "```\n\n## Argument Reference\n\n* `role` - (Optional) Valid values are `full` and `partial`.\n"

// plans generates the provider, and returns the references and the notes of x_plan.
func plans(t *testing.T, settings string, documented bool, published []byte) (out *generator.Output, references, notes []string) {
	t.Helper()
	in := generator.Input{ImportPath: "example.org/x", Schema: readSchema(t, []byte(plansSchema)), Config: parseConfig(t, "x", "api: {grouping: Flat}\n"+settings)}
	in.Config.Lock = published
	if documented {
		docs, err := registrydocs.Read(fstest.MapFS{"docs/resources/plan.md": {Data: []byte(planPage)}}, in.Schema)
		check.Must(t, err)
		in.Config.ProviderDocs, err = providerdocs.Encode(docs)
		check.Must(t, err)
	}
	out, err := generator.Generate(t.Context(), in)
	check.Must(t, err)
	for _, r := range out.Description.Resources {
		if r.TerraformType == "x_plan" {
			for _, ref := range r.References {
				references = append(references, fmt.Sprintf("%s %s.%s", ref.Field, ref.Target, ref.Attribute))
			}
			notes = r.Notes
		}
	}
	return out, references, notes
}

// breaks returns the Terraform paths at which the second API breaks the first.
func breaks(t *testing.T, before, after *generator.Output) (paths []string) {
	t.Helper()
	old, err := lock.Parse(before.Lock)
	check.Must(t, err)
	now, err := lock.Parse(after.Lock)
	check.Must(t, err)
	for _, change := range compat.Locks(old, now) {
		if change.Severity == compat.Breaking {
			paths = append(paths, change.TerraformPath)
		}
	}
	return slices.Compact(paths)
}

func TestBetterInferenceKeepsPublishedReferences(t *testing.T) {
	released, references, _ := plans(t, "", false, nil)
	check.Equal(t, "the references from the schema", references, []string{"role x_role.name", "vault x_vault.name"})
	_, references, notes := plans(t, "", true, nil)
	check.Equal(t, "those of a new project with docs", references, []string{"notify x_queue.arn", "vault x_vault.arn"})
	check.Equal(t, "its notes", len(notes), 0)

	again, references, notes := plans(t, "", true, released.Lock)
	check.Equal(t, "those of the released project", references, []string{"notify x_queue.arn", "role x_role.name", "vault x_vault.name"})
	check.Equal(t, "what breaks", len(breaks(t, released, again)), 0)
	for i, want := range []string{
		"role keeps its published reference to x_role.name, where a new project would get no reference.",
		"vault keeps its published reference to x_vault.name, where a new project would get x_vault.arn.",
	} {
		if len(notes) != 2 || !strings.HasPrefix(notes[i], want) {
			t.Errorf("the notes are %q, want one that starts with %q", notes, want)
		}
	}

	// The author's correction is taken, and is reported, since it gives running resources another value.
	const correction = "resources: {x_plan: {fields: {vault: {references: [{resource: x_vault, attribute: arn}]}}}}"
	corrected, references, notes := plans(t, correction, true, again.Lock)
	check.Equal(t, "the corrected references", references, []string{"notify x_queue.arn", "role x_role.name", "vault x_vault.arn"})
	check.Equal(t, "what the correction breaks", breaks(t, again, corrected), []string{"vault"})
	check.Equal(t, "the notes that remain", len(notes), 1)

	// Without its docs, a project still keeps what it learned from them.
	_, references, _ = plans(t, "", false, corrected.Lock)
	check.Equal(t, "the references without docs", references, []string{"notify x_queue.arn", "role x_role.name", "vault x_vault.arn"})
}
