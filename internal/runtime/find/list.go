package find

import (
	"context"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
)

// byListing finds a resource by its bound name, where the identity holds something else.
func (f Finder) byListing(ctx context.Context, q tf.Query) (*engine.Observation, error) {
	if required, _ := f.Importer.IdentityAttributes(); slices.Contains(required, q.NameField) {
		return nil, engine.ErrNotListable
	}
	var likely []tf.Query
	err := f.Importer.List(ctx, q.Scope, false, func(l engine.Listed) bool {
		candidate, named := ByIdentity(l.Identity, q.Scope), strings.Contains(l.DisplayName, q.Name)
		for _, text := range candidate.Identity {
			named = named || strings.HasSuffix(text, q.Name)
		}
		if named {
			likely = append(likely, candidate)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	for _, candidate := range likely {
		if found, err := f.Importer.Import(ctx, candidate); err != nil || found != nil && found.Values[q.NameField] == q.Name {
			return found, err
		}
	}
	return nil, nil
}

// maxListed bounds the resources that are read in the search for candidates.
const maxListed = 1000

// Candidates lists the resources that a create with the arguments could have made.
// complete is set if there can be no other.
func (f Finder) Candidates(ctx context.Context, arguments tf.Object) (candidates []engine.Listed, complete bool, err error) {
	seen := 0
	err = f.Importer.List(ctx, texts(arguments), true, func(l engine.Listed) bool {
		if l.Values != nil && !contradicts(f.Resource.Root, arguments, l.Values) {
			candidates = append(candidates, l)
		}
		seen++
		return seen < maxListed
	})
	return candidates, seen < maxListed, err
}

// contradicts looks only at names and short texts, which a create sets with its first
// call. Flags, tags and documents may follow in later calls, or be spelled anew.
func contradicts(root *descriptor.Type, arguments, values tf.Object) bool {
	return slices.ContainsFunc(root.Fields, func(f *descriptor.Field) bool {
		want, _ := arguments[f.Name].(string)
		got, _ := values[f.Name].(string)
		return !f.Sensitive && want != "" && got != "" && !strings.ContainsAny(want, "{\n") && !strings.EqualFold(want, got)
	})
}

// texts returns the scalars among the values.
func texts(values tf.Object) map[string]string {
	out := map[string]string{}
	for name, v := range values {
		if text, _ := convert.Text(v); text != "" {
			out[name] = text
		}
	}
	return out
}

// ByIdentity returns the query for a resource that a list has shown. scope holds what narrowed that list.
func ByIdentity(identity tf.Object, scope map[string]string) tf.Query {
	return tf.Query{Identity: texts(identity), Scope: scope}
}
