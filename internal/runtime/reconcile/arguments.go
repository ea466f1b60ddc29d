package reconcile

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// arguments are the inputs, completed with what the runtime itself supplies.
type arguments struct {
	resolve.Inputs
	// nameGiven is set if the spec sets the field that is bound to the external name.
	nameGiven bool
	// writeOnly is what the state is to say once the arguments are applied.
	writeOnly map[string]state.WriteOnly
}

func (p *pass) resolveInputs(ctx context.Context) error {
	inputs, err := p.Resolver.Inputs(ctx, p.reader, p.kind, p.object, p.config.Defaults)
	p.arguments = arguments{Inputs: inputs}
	p.secrets.all.Add(inputs.Secrets...)
	p.secrets.addPatterns(inputs.SecretPatterns)
	p.hideEchoes(inputs.Unmarked...)
	p.learn(inputs.Values)
	// What a deleted object uses is what it used last, and a failure to reach
	// the API server says nothing about that.
	if _, isProblem := asProblem(err); !p.deleting() && (err == nil || isProblem) {
		p.status.References = inputs.References
	}
	if err != nil {
		return err
	}
	p.affirm(apis.TypeResolvedRefs, apis.ReasonResolvedRefs)
	p.mentionIgnored()
	// The hook goes first: the bound name comes from state, so it would be fed its own result.
	if p.arguments.Values, err = p.Resolver.Hooks.Arguments(ctx, p.resource, &p.object.ObjectMeta, p.arguments.Values); err != nil {
		return err
	}
	p.learn(p.arguments.Values)
	if p.state != nil {
		p.bindName()
		p.versionWriteOnly()
	}
	return nil
}

// requestedName returns the external name if a user, not the runtime, wrote it.
func (p *pass) requestedName() string {
	name := meta.GetExternalName(p.latest)
	if name == p.state.ExternalName || name == p.state.FormerExternalName {
		return ""
	}
	return name
}

// bindName fills the field that is bound to the external name, if the spec does not.
func (p *pass) bindName() {
	field := p.resource.NameField
	if p.arguments.nameGiven = p.arguments.Values[field] != nil; field == "" || p.arguments.nameGiven {
		return
	}
	name := p.state.BoundName
	if requested := p.requestedName(); requested != "" {
		name = p.nameIn(requested)
	}
	if name == "" {
		name = p.key.Name
	}
	p.arguments.Values[field] = name
}

// nameIn returns the bound field's part of an external name, which is either a
// whole import ID or that part alone.
func (p *pass) nameIn(externalName string) string {
	if name, _ := convert.NameIn(p.resource, externalName); name != "" {
		return name
	}
	return externalName
}

// importID returns the ID by which the resource with an external name is imported.
func (p *pass) importID(externalName string) string {
	if _, whole := convert.NameIn(p.resource, externalName); whole || p.resource.NameField == "" {
		return externalName
	}
	values, _ := convert.Clone(p.arguments.Values).(tf.Object)
	if values == nil {
		return externalName
	}
	values[p.resource.NameField] = externalName
	if id := convert.ImportID(p.resource, values); id != "" {
		return id
	}
	return externalName
}

// externalName returns the external name of a resource with the given values.
func (p *pass) externalName(values tf.Object) string {
	name := convert.ImportID(p.resource, values)
	if id := p.resource.Root.Field("id"); name == "" && id != nil && !id.Sensitive {
		name, _ = convert.Text(values["id"])
	}
	if p.secrets.echoes.Reveals(name) {
		return ""
	}
	return name
}

// versionWriteOnly raises the companion of each write-only value that has
// changed. Terraform keeps no such value, so without that it would plan nothing.
func (p *pass) versionWriteOnly() {
	values := p.arguments.Values
	convert.Walk(p.resource.Root, values, func(n convert.Node) bool {
		if n.Field == nil || !n.Field.WriteOnly {
			return true
		}
		last := p.state.WriteOnly[n.Path.String()]
		next := state.WriteOnly{Digest: resolve.Digest(p.state.Salt, n.Value), Version: last.Version}
		if p.state.Instance != nil && last.Version > 0 && slices.ContainsFunc(p.arguments.Ignore, n.Path.HasPrefix) {
			next = last // It is set at creation, and then left alone.
		} else if next.Digest != last.Digest {
			next.Version++
		}
		if n.Field.VersionField != "" {
			companion := n.Path[:len(n.Path)-1].Member(n.Field.VersionField)
			if given, ok := convert.Text(tf.Get(values, companion)); ok {
				next.Version, _ = strconv.ParseInt(given, 10, 64)
			} else if version := strconv.FormatInt(next.Version, 10); convert.TypeAt(p.resource.Root, companion).Kind == descriptor.String {
				tf.Set(values, companion, version)
			} else {
				tf.Set(values, companion, json.Number(version))
			}
		}
		if p.arguments.writeOnly == nil {
			p.arguments.writeOnly = map[string]state.WriteOnly{}
		}
		p.arguments.writeOnly[n.Path.String()] = next
		return false
	})
}

// checkRequired returns a problem that names the required fields that have no value.
func (p *pass) checkRequired() error {
	missing := convert.Missing(p.resource.Root, p.arguments.Values)
	if len(missing) == 0 {
		return nil
	}
	messages := make([]string, len(missing))
	for i, path := range missing {
		messages[i] = convert.APIPath(p.resource.Root, "spec.forProvider", path) + ": is required"
	}
	return problem.New(apis.ReasonInvalidConfiguration, "%s", strings.Join(messages, "; "))
}
