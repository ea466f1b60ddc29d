//go:build upgrade

package releases

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tf/install"
)

// This file is the oracle. It reads what the CLI prints with HashiCorp's own types,
// and shares no code with the generator or the comparison.

// dump returns a file that holds the output of `providers schema -json`.
func dump(t *testing.T, mirror, name, version string) string {
	t.Helper()
	file := filepath.Join(scratch, name+"-"+version+".json")
	if _, err := os.Stat(file); err == nil {
		return file
	}
	address, err := install.ParseAddress("hashicorp/" + name)
	check.Must(t, err)
	cli := testbed.Program(t, "tofu")
	plugin, err := install.ResolvePlugin(t.Context(), cli, address, version, mirror, t.TempDir())
	check.Must(t, err)
	text, err := install.FetchSchema(t.Context(), cli, plugin)
	check.Must(t, err)
	check.Must(t, os.WriteFile(file, text, 0o644))
	return file
}

// A node is a type, a block, an attribute or a member of an object.
type node struct {
	// shape is a [ for each list or set and a { for each map, then the leaf.
	shape                      string
	input, required, sensitive bool
	min, max                   uint64
	members                    map[string]*node
}

// readRaw returns the types by mode and name, as in "managed aws_vpc".
func readRaw(t *testing.T, file, name string) map[string]*node {
	t.Helper()
	text, err := os.ReadFile(file)
	check.Must(t, err)
	var all tfjson.ProviderSchemas
	check.Must(t, json.Unmarshal(text, &all))
	types := map[string]*node{}
	for _, p := range all.Schemas {
		types["provider "+name] = fromBlock(p.ConfigSchema.Block, true)
		for name, s := range p.DataSourceSchemas {
			types["data "+name] = fromBlock(s.Block, true)
		}
		for name, s := range p.ResourceSchemas {
			types["managed "+name] = fromBlock(s.Block, true)
			// The SDK lists an optional id that it then refuses.
			if id := s.Block.Attributes["id"]; id != nil && id.Computed && id.Description == "" {
				types["managed "+name].members["id"].input = false
			}
		}
	}
	return types
}

var nestings = map[tfjson.SchemaNestingMode]string{"list": "[", "set": "[", "map": "{"}

func fromBlock(b *tfjson.SchemaBlock, input bool) *node {
	n := &node{shape: "object", input: input, members: map[string]*node{}}
	for name, a := range b.Attributes {
		var m *node
		if settable := input && (a.Required || a.Optional); a.AttributeNestedType == nil {
			m = fromType(a.AttributeType, settable)
		} else {
			m = fromBlock(&tfjson.SchemaBlock{Attributes: a.AttributeNestedType.Attributes}, settable)
			m.shape = nestings[a.AttributeNestedType.NestingMode] + m.shape
		}
		m.required, m.sensitive, n.members[name] = input && a.Required, a.Sensitive || a.WriteOnly, m
	}
	for name, nested := range b.NestedBlocks {
		m := fromBlock(nested.Block, input)
		m.shape, m.required, m.min, m.max = nestings[nested.NestingMode]+m.shape, nested.MinItems > 0, nested.MinItems, nested.MaxItems
		n.members[name] = m
	}
	return n
}

func fromType(t cty.Type, input bool) *node {
	n := &node{shape: t.FriendlyName(), input: input}
	switch {
	case t.IsMapType():
		n = fromType(t.ElementType(), input)
		n.shape = "{" + n.shape
	case t.IsCollectionType():
		n = fromType(t.ElementType(), input)
		n.shape = "[" + n.shape
	case t.IsObjectType():
		n.members = map[string]*node{}
		for name, member := range t.AttributeTypes() {
			n.members[name] = fromType(member, input)
		}
	}
	return n
}

// verdicts holds "breaking" or "removed" by place, as in "managed aws_vpc tags".
type verdicts map[string]string

func judge(before, after map[string]*node) verdicts {
	v := verdicts{}
	for name, old := range before {
		if now := after[name]; now == nil {
			v[name+" "] = "breaking"
		} else {
			v.members(name+" ", old, now)
		}
	}
	return v
}

func (v verdicts) members(prefix string, old, now *node) {
	for name, m := range now.members {
		if old.members[name] == nil && m.required && old.input {
			v[prefix+name] = "breaking"
		}
	}
	for name, a := range old.members {
		b := now.members[name]
		switch {
		case b == nil:
			v[prefix+name] = "removed"
			continue
		case b.sensitive && !a.sensitive, !stillFits(a, b):
			v[prefix+name] = "breaking"
			continue
		case old.input && b.required && !a.required, a.input && b.min > max(a.min, 1), keysMove(prefix, a, b), a.input && b.max > 1 && (a.max == 0 || b.max < a.max):
			v[prefix+name] = "breaking"
		case a.input && !b.input:
			v[prefix+name] = "removed"
		}
		v.members(prefix+name+".", a, b)
	}
}

// keysMove reports whether a secret's path gains or loses an index.
func keysMove(prefix string, a, b *node) bool {
	return !strings.HasPrefix(prefix, "provider ") && strings.Count(a.shape, "[") != strings.Count(b.shape, "[") && a.holdsSecret()
}

func (n *node) holdsSecret() bool {
	return n.sensitive || slices.ContainsFunc(slices.Collect(maps.Values(n.members)), (*node).holdsSecret)
}

// stillFits reports whether every old input can be given in the new type, or
// every new output be shown in the old one.
func stillFits(a, b *node) bool {
	split := func(n *node) (collections, leaf string) {
		leaf = strings.TrimLeft(n.shape, "[{")
		return strings.TrimSuffix(n.shape, leaf), leaf
	}
	oldAround, oldLeaf := split(a)
	newAround, newLeaf := split(b)
	input := a.input && b.input
	text := func(from, to string) bool { return to == "string" && (from == "bool" || from == "number") }
	leafFits := oldLeaf == newLeaf || input && text(oldLeaf, newLeaf) || !input && text(newLeaf, oldLeaf)
	return leafFits && (oldAround == newAround ||
		newAround == "["+oldAround && (input || newLeaf == "object") ||
		a.shape == "[object" && b.shape == "object")
}
