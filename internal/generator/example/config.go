package example

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/sample"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// Most providers require nothing, since the environment may supply it. These are the usual
// names of what a config gives instead: where the system is, and who asks. Of each list,
// an example has the first group that the provider has in full.
var (
	whereGroups = [][]string{{"address"}, {"url"}, {"host"}, {"uri"}, {"endpoint"}, {"server"}, {"project", "region"}, {"region"}, {"subscription_id", "tenant_id"}, {"tenant_id"}, {"base_url"}}
	whoGroups   = [][]string{
		{"access_key", "secret_key"}, {"client_id", "client_secret"}, {"token"}, {"api_token"}, {"api_key"}, {"credentials"}, {"access_token"}, {"auth"},
		{"username", "password"}, {"user", "password"},
	}
)

// config returns the graph of a provider config, in which every value is the user's to give.
func (c *composer) config() *graph {
	block, subject := c.Block, c.subject(c.Block)
	n := &node{resource: block, id: "a", source: source{block: &providerdocs.Block{}}}
	given := sample.Arguments{}
	if written := c.writtenConfig(); written != nil {
		n.source.page = subject.Page
		for name, v := range written.Arguments {
			if f := block.Root.Field(name); f != nil && f.Type.Kind == schema.String && usable(f) {
				if given[name] = v; v.Literal == nil {
					given[name] = subject.Invent(f.Source, name)
				}
			}
		}
	}
	for _, groups := range [][][]string{whereGroups, whoGroups} {
		if slices.ContainsFunc(slices.Concat(groups...), func(name string) bool { return given[name].Literal != nil }) {
			continue
		}
		lacks := func(name string) bool {
			f := block.Root.Field(name)
			return f == nil || f.Type.Kind != schema.String || !usable(f)
		}
		if i := slices.IndexFunc(groups, func(group []string) bool { return !slices.ContainsFunc(group, lacks) }); i >= 0 {
			for _, name := range groups[i] {
				given[name] = subject.Invent(block.Root.Field(name).Source, name)
			}
		}
	}
	g := &graph{composer: c, nodes: []*node{n}}
	n.arguments = resolver{g, n, newScope(false)}.object(block.Root, subject.Conform(given))
	for name, v := range n.arguments {
		if v.Literal != nil {
			v.Guess = true
			n.arguments[name] = v
		}
	}
	return g
}

func usable(f *model.Field) bool {
	return f.Input() && !f.Omitted() && !f.Source.Deprecated && !f.Restricted
}

// writtenConfig returns the first provider block with arguments on the provider's page, or nil.
func (c *composer) writtenConfig() *providerdocs.Block {
	source := c.Config.Terraform.Source
	for _, example := range c.Docs.Page(tf.Provider, "").Examples {
		for _, b := range example.Blocks {
			if b.Mode == tf.Provider && len(b.Arguments) > 0 && strings.HasSuffix(source, "/"+b.Type) {
				return &b
			}
		}
	}
	return nil
}
