//go:build corpus

package corpus

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tf"
)

// Every example converts, as the runtime converts it, to a configuration that
// the CLI accepts against the provider's schema. The provider's own validators
// are left out, since they would refuse the placeholder values.
func (p *provider) testCLI(t *testing.T) {
	descriptors := map[string]*descriptor.Resource{}
	files, err := filepath.Glob(filepath.Join(p.dir, "internal", "controller", "descriptors", "*.json"))
	check.Must(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		check.Must(t, err)
		d, err := descriptor.Decode(string(text))
		check.Must(t, err)
		descriptors[string(d.Mode)+" "+d.Type] = d
	}
	byKind := map[string]*descriptor.Resource{}
	for _, r := range p.output.Description.Resources {
		byKind[r.Group+"/"+r.Version+" "+r.Kind] = descriptors[r.Mode+" "+r.TerraformType]
	}

	blocks := map[tf.Mode]tf.Object{tf.Managed: {}, tf.Data: {}}
	var providerBlock tf.Object
	for _, example := range p.examples {
		d, arguments := byKind[example.GetAPIVersion()+" "+example.GetKind()], "forProvider"
		if d == nil {
			d, arguments = descriptors["provider "+p.name], "config"
		}
		text, err := example.MarshalJSON()
		check.Must(t, err)
		object, err := tf.DecodeJSON(text)
		check.Must(t, err)
		spec := object.(tf.Object)["spec"].(tf.Object)[arguments]
		values, err := convert.FromAPI(d.Root, spec, "spec."+arguments, placeholders{})
		if err != nil {
			t.Errorf("%s: %v", d.Type, err)
			continue
		}
		sources, _ := object.(tf.Object)["spec"].(tf.Object)["valuesFrom"].([]any)
		for _, source := range sources {
			path, filled, err := convert.ParsePath(d.Root, source.(tf.Object)["toFieldPath"].(string), d.Type)
			check.Must(t, err)
			tf.Set(values, path, placeholder(filled))
		}
		setCompanions(d.Root, values)
		if body := convert.Body(d.Root, values); d.Mode == tf.Provider {
			providerBlock = body
		} else {
			blocks[d.Mode][d.Type] = tf.Object{"example": body}
		}
	}
	if len(blocks[tf.Managed]) != len(p.raw.ResourceSchemas) || len(blocks[tf.Data]) != len(p.raw.DataSourceSchemas) {
		t.Errorf("converted %d resources and %d data sources, which is not all", len(blocks[tf.Managed]), len(blocks[tf.Data]))
	}

	// One block is wrong on purpose, to show that the CLI does check.
	for name := range p.raw.ResourceSchemas {
		blocks[tf.Managed][name].(tf.Object)["control"] = tf.Object{"no_such_argument": true}
		break
	}
	module := tf.Object{"provider": tf.Object{p.name: providerBlock}, "resource": blocks[tf.Managed]}
	if len(blocks[tf.Data]) > 0 {
		module["data"] = blocks[tf.Data]
	}
	caught := false
	for _, d := range p.validate(t, module) {
		switch {
		case d.Snippet != nil && d.Snippet.Context != nil && filepath.Ext(*d.Snippet.Context) == ".control":
			caught = true
		case d.Severity == tfjson.DiagnosticSeverityError:
			t.Errorf("%s: %s\n%+v", d.Summary, d.Detail, d.Snippet)
		}
	}
	if !caught {
		t.Error("the CLI did not refuse the block that is wrong on purpose")
	}
}

// setCompanions gives each write-only value its companion, as the runtime does.
func setCompanions(root *descriptor.Type, values tf.Object) {
	convert.Walk(root, values, func(n convert.Node) bool {
		if companion := convert.Companion(root, n); companion != nil {
			tf.Set(values, companion, json.Number("1"))
		}
		return true
	})
}

func (p *provider) validate(t *testing.T, module tf.Object) []tfjson.Diagnostic {
	dir := testbed.TempDir(t)
	text, err := json.MarshalIndent(module, "", " ")
	check.Must(t, err)
	check.Must(t, os.WriteFile(filepath.Join(dir, "main.tf.json"), text, 0o600))

	cmd := exec.CommandContext(t.Context(), testbed.Program(t, "tofu"), "validate", "-json")
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + dir, "TF_REATTACH_PROVIDERS=" + serveSchema(t, "registry.opentofu.org/hashicorp/"+p.name, p.raw)}
	out, err := cmd.Output()
	var result tfjson.ValidateOutput
	if jsonErr := json.Unmarshal(out, &result); jsonErr != nil {
		t.Fatalf("tofu validate: %v\n%s", errors.Join(err, jsonErr), out)
	}
	return result.Diagnostics
}

// placeholders stands in for the Secrets and the resources that examples name.
type placeholders struct{}

func (placeholders) Secret(s convert.Indirect) (any, error) { return placeholder(s.Field.Type), nil }

func (placeholders) Reference(s convert.Indirect, _ any) (any, error) {
	return placeholder(s.Field.Type), nil
}

func placeholder(t *descriptor.Type) any {
	switch t.Kind {
	case descriptor.Number:
		return json.Number("1")
	case descriptor.Bool:
		return true
	case descriptor.List, descriptor.Set:
		return []any{placeholder(t.Elem)}
	case descriptor.Map:
		return tf.Object{"key": placeholder(t.Elem)}
	case descriptor.Object:
		members := tf.Object{}
		for _, f := range t.Fields {
			if f.Required {
				members[f.Name] = placeholder(f.Type)
			}
		}
		return members
	default:
		return "secret"
	}
}
