package sample

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// Check has a plugin validate the smallest block of every type, and every block of the docs'
// examples. It returns the former, and corrects the latter in place. docs may be nil.
func Check(ctx context.Context, s *schema.Provider, docs *providerdocs.Docs, validate Validator) (*Samples, error) {
	c := &checker{schema: s, docs: docs, validate: validate, written: map[string][]value{}, done: map[string]providerdocs.Block{}}
	blocks := exampleBlocks(docs)
	for _, b := range blocks {
		c.note(b.Arguments)
	}
	for _, b := range blocks {
		if err := c.correct(ctx, b); err != nil {
			return nil, err
		}
	}
	samples := &Samples{}
	for _, mode := range []tf.Mode{tf.Managed, tf.Data} {
		types := s.Resources
		if mode == tf.Data {
			types = s.DataSources
		}
		for _, name := range slices.Sorted(maps.Keys(types)) {
			b := providerdocs.Block{Address: providerdocs.Address{Mode: mode, Type: name}}
			if err := c.correct(ctx, &b); err != nil {
				return nil, err
			}
			if b.Arguments != nil || b.Refusal != "" {
				samples.Blocks = append(samples.Blocks, b)
			}
		}
	}
	return samples, nil
}

type checker struct {
	schema   *schema.Provider
	docs     *providerdocs.Docs
	validate Validator
	written  map[string][]value
	// done holds the results by input, since pages repeat one another.
	done map[string]providerdocs.Block
}

func exampleBlocks(docs *providerdocs.Docs) (blocks []*providerdocs.Block) {
	if docs == nil {
		return nil
	}
	for _, pages := range []map[string]*providerdocs.Page{docs.Resources, docs.DataSources} {
		for _, name := range slices.Sorted(maps.Keys(pages)) {
			for _, example := range pages[name].Examples {
				for i := range example.Blocks {
					blocks = append(blocks, &example.Blocks[i])
				}
			}
		}
	}
	return blocks
}

// note collects a few short strings for each name of a field.
func (c *checker) note(arguments Arguments) {
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		for _, v := range append([]value{arguments[name]}, arguments[name].List...) {
			c.note(v.Object)
			text, isText := v.Text()
			same := func(have value) bool { return string(have.Literal) == string(v.Literal) }
			if isText && text != "" && len(text) < 200 && len(c.written[name]) < maxListed && !placeholder.MatchString(text) && !slices.ContainsFunc(c.written[name], same) {
				c.written[name] = append(c.written[name], v)
			}
		}
	}
}

// correct leaves a block as it is if conforming it is enough.
func (c *checker) correct(ctx context.Context, b *providerdocs.Block) (err error) {
	subject, ok := subjectOf(c.schema, c.docs, b.Mode, b.Type)
	if !ok || b.Mode == tf.Provider {
		return nil
	}
	conformed := subject.Conform(b.Arguments)
	input, err := json.Marshal(providerdocs.Block{Address: providerdocs.Address{Mode: b.Mode, Type: b.Type}, Arguments: conformed})
	if err != nil {
		return err
	}
	result, done := c.done[string(input)]
	if !done {
		root := &schema.Type{Kind: schema.Object, Fields: subject.Schema.Fields}
		r := repairer{Subject: subject, written: c.written, validate: func(arguments Arguments) (problems protocol.Problems) {
			if err == nil {
				values, _ := terraformValue(root, value{Object: arguments}).(tf.Object)
				problems, err = c.validate(ctx, b.Mode, b.Type, values)
			}
			return problems
		}}
		if result.Arguments, result.Refusal = r.repair(conformed); r.calls == 1 {
			result.Arguments = nil
		}
		c.done[string(input)] = result
	}
	if b.Refusal = result.Refusal; result.Arguments != nil {
		b.Arguments = result.Arguments
	}
	return err
}
