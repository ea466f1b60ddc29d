package reconcile

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/inquiry"
	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/preview"
	"github.com/jetway-io/jetway/internal/runtime/redact"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/pkg/apis"
)

// export answers [inquiry.Export]. It makes no call to the plugin, so it works while the outside system is down.
func (r *Reconciler) export(ctx context.Context, asker preview.Asker, in inquiry.Selection) (inquiry.Exports, error) {
	provider, err := descriptor.Encode(r.Resolver.Provider)
	if err != nil {
		return inquiry.Exports{}, err
	}
	out := inquiry.Exports{Source: r.Engine.Options().Address.String(), Version: r.Version, Provider: string(provider)}
	const overhead = 1 << 10
	empty := apis.MaxPreviewBytes - 2*len(provider) - overhead // Quoting at most doubles the descriptor.
	room := empty
	for _, name := range in.Names {
		var sealed inquiry.Sealed
		if sealed.Data, err = r.exportOne(ctx, asker, name); err != nil {
			sealed.Problem = err.Error()
		}
		size := base64.StdEncoding.EncodedLen(len(sealed.Data)) + 2*len(sealed.Problem) + overhead
		if size > empty {
			sealed, size = inquiry.Sealed{Problem: fmt.Sprintf("its arguments do not fit in an answer of %d KiB", apis.MaxPreviewBytes>>10)}, overhead
		}
		if room -= size; room < 0 {
			break
		}
		out.Objects = append(out.Objects, sealed)
	}
	return out, nil
}

// exportOne returns the sealed configuration of an object. Its error is masked.
func (r *Reconciler) exportOne(ctx context.Context, asker preview.Asker, name string) ([]byte, error) {
	object, err := asker.Kind.Get(asker.Kind.Key(asker.Namespace, name))
	if err != nil {
		return nil, err
	} else if object == nil {
		return nil, errors.New("the object does not exist")
	}
	t, done, err := r.standIn(asker, object.DeepCopy())
	defer done()
	if err != nil {
		return nil, err
	}
	b := binding.Rehearse(r.store, t.kind, t.object)
	if _, _, err := b.Load(ctx, binding.ClaimWatch{}, false); err != nil {
		return nil, err
	}
	record := b.Record()
	if record.Instance == nil {
		return nil, errors.New("it has no external resource")
	}
	stored := &engine.Observation{Instance: record.Instance, Values: decodeObject(record.Instance.Attributes)}
	t.secrets.AddPatterns(record.SecretPatterns)
	t.secrets.AddValues(stored.Values)
	want, stop := r.resolve(ctx, t, b, r.reporter.Draft(t.kind, t.object, t.secrets))
	if stop == nil {
		stop = checkRequired(t.resource, want.Values)
	}
	if stop != nil {
		return nil, errors.New(t.explain(stop))
	}
	now, err := newSnapshot(t, want, observed{stored: stored, current: stored}, record, r.Version)
	if err != nil {
		return nil, errors.New(t.explain(t.stopOn(err)))
	}
	c := inquiry.Configuration{
		Arguments: argumentsBlock(t.resource.Root, now.want.Values, t.secrets.Secrecy()), Ignore: now.ignore, Undeletable: !t.policies.ShouldDelete(),
		Config: want.config.ref(), Variant: want.config.Plugin.Variant, Settings: r.settingsBlock(want.config),
	}
	for _, variable := range want.config.Plugin.Env {
		name, _, _ := strings.Cut(variable, "=")
		c.Env = append(c.Env, name)
	}
	return c.Seal(record)
}

// argumentsBlock tells the secrets among a resource's arguments, and withholds those that the state lacks.
func argumentsBlock(root *descriptor.Type, values tf.Object, secrecy convert.Secrecy) inquiry.Block {
	b := inquiry.Block{}
	b.Values, _ = convert.Clone(values).(tf.Object)
	convert.Walk(root, values, func(n convert.Node) bool {
		switch {
		case n.Field != nil && n.Field.WriteOnly:
			withhold(&b, n.Path)
			return false
		case isSecret(n, secrecy):
			b.Secret = append(b.Secret, n.Path)
		}
		return true
	})
	return b
}

// settingsBlock returns a provider block without its credentials, or anything else that the config does not spell out.
func (r *Reconciler) settingsBlock(config providerConfig) inquiry.Block {
	root, b := r.Resolver.Provider.Root, inquiry.Block{}
	b.Values, _ = convert.Clone(config.Plugin.Values).(tf.Object)
	hidden := slices.Concat(config.Secrets, config.FromHook)
	var redactor redact.Redactor
	redactor.Add(hidden...)
	secrecy := convert.Secrecy{Reveals: func(text string) bool { return redactor.Reveals(text) || text != "" && slices.Contains(hidden, text) }}
	for _, path := range r.borrowedPaths(config.key) {
		secrecy.Patterns = append(secrecy.Patterns, path.Pattern())
	}
	var blocks []tf.Path
	convert.Walk(root, config.Plugin.Values, func(n convert.Node) bool {
		switch secret := isSecret(n, secrecy) || slices.ContainsFunc(blocks, n.Path.HasPrefix); {
		case !secret:
		case isBlock(root, n.Path):
			blocks = append(blocks, n.Path) // No variable can stand for a block, so one does for each of its attributes.
		default:
			withhold(&b, n.Path)
			return false
		}
		return true
	})
	return b
}

// borrowedPaths returns the places that a config fills from other objects, which may be in any namespace.
func (r *Reconciler) borrowedPaths(key cluster.Key) (paths []tf.Path) {
	if c, _ := r.Cluster.ConfigKind(key).Get(key); c != nil { // It has just been resolved.
		for _, entry := range c.Spec.ValuesFrom {
			if path, _, err := convert.ParsePath(r.Resolver.Provider.Root, entry.ToFieldPath, ""); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// isBlock reports whether a path leads to a block, or to one of a list of blocks.
func isBlock(root *descriptor.Type, path tf.Path) bool {
	for i := range slices.Backward(path) {
		if f := convert.TypeAt(root, path[:i]).Field(path[i].Name); f != nil {
			return f.Block
		}
	}
	return false
}

func withhold(b *inquiry.Block, path tf.Path) {
	b.Withheld = append(b.Withheld, path)
	tf.Set(b.Values, path, "")
}

// isSecret reports whether a value is secret, or repeats a secret in its text or in one of its keys.
func isSecret(n convert.Node, secrecy convert.Secrecy) bool {
	if covered := secrecy.Covers(n); covered || secrecy.Reveals == nil {
		return covered
	}
	switch v := n.Value.(type) {
	case string:
		return secrecy.Reveals(v)
	case tf.Object:
		for key := range v {
			if n.Type.Kind != descriptor.Object && secrecy.Reveals(key) {
				return true
			}
		}
	}
	return false
}
