package runtime

import (
	"testing"

	"github.com/go-logr/logr"
)

func TestHooksForUnknownTypesAreRefused(t *testing.T) {
	p := Provider{
		Controllers: []Controller{{TerraformType: "x_role"}, {TerraformType: "x_tables", DataSource: true}},
		Hooks:       Hooks{Resources: map[string]ResourceHooks{"x_role": {}}, DataSources: map[string]ResourceHooks{"x_tables": {}}},
	}
	if _, err := p.hooks(logr.Discard()); err != nil {
		t.Fatal(err)
	}
	p.Hooks = Hooks{Resources: map[string]ResourceHooks{"x_roles": {}}, DataSources: map[string]ResourceHooks{"x_role": {}}}
	const want = `the hooks' Resources name "x_roles", which this provider lacks; did you mean "x_role"?
the hooks' DataSources name "x_role", which this provider lacks`
	if _, err := p.hooks(logr.Discard()); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
