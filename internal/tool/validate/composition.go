package validate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/jetway-io/jetway/internal/text/suggest"
)

func isComposition(o *object) bool {
	return strings.HasPrefix(textAt(o.value, "apiVersion"), "apiextensions.crossplane.io/") &&
		slices.Contains([]string{"Composition", "CompositionRevision"}, textAt(o.value, "kind"))
}

// composition checks the resources that function-patch-and-transform is given,
// and those of a Composition from before pipelines.
func (c *checker) composition(ctx context.Context, o *object) error {
	before := c.report.Checked
	inputs := []*object{o.child("spec", o.value["spec"])}
	for _, step := range o.items("spec.pipeline") {
		if input := step.child("input", step.value["input"]); strings.HasPrefix(textAt(input.value, "apiVersion"), "pt.fn.crossplane.io/") {
			inputs = append(inputs, input)
		}
	}
	for _, input := range inputs {
		sets := map[string][]*object{}
		for _, set := range input.items("patchSets") {
			sets[textAt(set.value, "name")] = set.items("patches")
		}
		for i, template := range input.items("resources") {
			// A template with no base patches what an earlier step made, of a kind that it does not say.
			base := template.child("base", template.value["base"])
			if base.value == nil {
				continue
			}
			base.embedding = &embedding{name: cmp.Or(textAt(template.value, "name"), fmt.Sprintf("resources[%d]", i))}
			k, err := c.identify(base)
			if k != nil {
				t := templateCheck{checker: c, base: base, kind: k, sets: sets}
				t.paths(template)
				err = c.resource(ctx, base, k)
			}
			if err != nil {
				return err
			}
		}
	}
	if c.report.Checked == before {
		c.report.Foreign++
	}
	return nil
}

// A templateCheck follows the paths that one resource of a Composition names.
type templateCheck struct {
	*checker
	base *object
	kind *kind
	sets map[string][]*object
}

func (t templateCheck) paths(template *object) {
	for _, patch := range template.items("patches") {
		if textAt(patch.value, "type") != "PatchSet" {
			t.patch(patch)
			continue
		}
		name := textAt(patch.value, "patchSetName")
		set, defined := t.sets[name]
		if !defined {
			t.fault(patch, "patchSetName", fmt.Sprintf("there is no patch set %q%s", name, suggest.Hint(name, slices.Collect(maps.Keys(t.sets)))))
		}
		for _, member := range set {
			t.patch(member)
		}
	}
	for _, detail := range template.items("connectionDetails") {
		t.follow(detail, "fromFieldPath")
	}
	for _, check := range template.items("readinessChecks") {
		t.follow(check, "fieldPath")
	}
}

func (t templateCheck) patch(patch *object) {
	switch textAt(patch.value, "type") {
	case "ToCompositeFieldPath", "ToEnvironmentFieldPath":
		t.follow(patch, "fromFieldPath")
	case "CombineToComposite", "CombineToEnvironment":
		for _, variable := range patch.items("combine.variables") {
			t.follow(variable, "fromFieldPath")
		}
	default:
		key := "toFieldPath"
		if textAt(patch.value, key) == "" {
			key = "fromFieldPath"
		}
		if path := t.follow(patch, key); path != nil {
			t.base.embedding.supply(t.base.value, t.kind.schema.Structural, path)
		}
	}
}

// follow returns the path under a key, if there is one and the kind has such a field.
func (t templateCheck) follow(holder *object, key string) fieldpath.Segments {
	text := textAt(holder.value, key)
	if text == "" {
		return nil
	}
	path, err := fieldpath.Parse(text)
	if err == nil {
		err = checkPath(t.kind.schema.Structural, path)
	}
	if err != nil {
		t.fault(holder, key, fmt.Sprintf("%s: %v", text, err))
		return nil
	}
	return path
}

func (t templateCheck) fault(holder *object, key, message string) {
	f := holder.finding(StageSchema, key, message)
	f.Kind, f.Name = t.kind.Kind.Kind, t.base.embedding.name
	t.report.Findings = append(t.report.Findings, f)
}
