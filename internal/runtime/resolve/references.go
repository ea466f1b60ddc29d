package resolve

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A target is a kind that a field may refer to, and the attribute to take.
type target struct {
	*cluster.ManagedKind
	attribute string
}

// A link is one resource that a field refers to.
type link struct {
	target
	name   string
	policy *xpv2.Policy
	at     string
}

// Reference resolves a field's xRef, xRefs or xSelector. As in Crossplane, a
// value that is written out wins, unless the policy says to resolve always.
func (s *session) Reference(site convert.Site, literal any) (any, error) {
	if s.managed == nil {
		return nil, &convert.FieldError{Path: site.Parent, Problem: "cannot refer to resources; use valuesFrom"}
	}
	path := convert.APIPath(s.root, "", site.Path)
	list := site.Field.Type.Sequence()
	var links []link
	var err error
	if site.Siblings[site.Field.Reference.Ref] != nil {
		links, err = s.named(site, list && !site.Field.Type.Single)
		if literal != nil && err == nil && !slices.ContainsFunc(links, func(l link) bool { return l.policy.IsResolvePolicyAlways() }) {
			return literal, nil
		}
	} else {
		selector, at, decodeErr := sibling[apis.Selector](site, site.Field.Reference.Selector)
		if decodeErr != nil || literal != nil && !selector.Policy.IsResolvePolicyAlways() {
			return literal, decodeErr
		}
		if links, err = s.selected(site.Field.Reference, selector, list && !site.Field.Type.Single, path, at); err == nil && len(links) == 0 {
			return literal, nil
		}
	}
	if err != nil {
		return nil, err
	}

	values, errs := []any{}, []error{}
	for _, l := range links {
		found, err := s.follow(l, path)
		values, errs = append(values, found...), append(errs, err)
	}
	if err := errors.Join(errs...); err != nil || len(values) == 0 && len(links) > 0 {
		return literal, err
	}
	if list && !site.Field.Type.Single {
		return convert.FromValue(site.Field.Type, values, site.Parent+"."+site.Field.JSON)
	}
	return convert.FromValue(site.Field.Type, values[0], site.Parent+"."+site.Field.JSON)
}

// targets returns the kinds that a reference may mean: the one that it names, or else all.
func (s *session) targets(r *descriptor.Reference, kind, at string) ([]target, error) {
	var matching []target
	var names []string
	for _, t := range r.Targets {
		k := s.cluster.KindFor(t.Type, t.Mode, s.kind.Namespaced)
		if k == nil {
			continue
		}
		if names = append(names, k.Kind.Kind); kind == "" || isKind(k, kind) {
			matching = append(matching, target{k, t.Attribute})
		}
	}
	if len(matching) == 0 {
		return nil, &convert.FieldError{Path: at + ".kind", Problem: "must be one of " + strings.Join(names, ", ")}
	}
	return matching, nil
}

// isKind reports whether name is the kind's name, alone or followed by its group.
func isKind(k *cluster.ManagedKind, name string) bool {
	return name == k.Kind.Kind || name == k.GroupKind().String()
}

func (s *session) named(site convert.Site, list bool) ([]link, error) {
	r := site.Field.Reference
	var refs []apis.Reference
	var at string
	var err error
	if _, given := site.Siblings[r.Ref].([]any); list || given {
		refs, at, err = sibling[[]apis.Reference](site, r.Ref)
	} else {
		refs = make([]apis.Reference, 1)
		refs[0], at, err = sibling[apis.Reference](site, r.Ref)
	}
	if err == nil && !list && len(refs) != 1 {
		err = &convert.FieldError{Path: at, Problem: "needs exactly one reference"}
	}
	if err != nil {
		return nil, err
	}
	links := make([]link, len(refs))
	for i, ref := range refs {
		links[i] = link{name: ref.Name, policy: ref.Policy, at: at}
		if list {
			links[i].at = fmt.Sprintf("%s[%d]", at, i)
		}
		targets, err := s.targets(r, ref.Kind, links[i].at)
		if err != nil {
			return nil, err
		}
		links[i].target = targets[0]
	}
	return links, nil
}

// selected returns the resources that a selector chooses. A choice that has
// supplied its values stands for as long as it matches, and also while nothing does.
func (s *session) selected(r *descriptor.Reference, selector apis.Selector, list bool, path, at string) ([]link, error) {
	targets, err := s.targets(r, selector.Kind, at)
	if err != nil {
		return nil, err
	}
	var matches, chosen []link
	stands := !selector.Policy.IsResolvePolicyAlways()
	for _, t := range targets {
		s.reader.DependOn(t.Key(s.self.Namespace, ""))
		objects, err := t.List(s.self.Namespace)
		if err != nil {
			return nil, err
		}
		var names []string
		for _, m := range objects {
			if s.matches(selector, t, m, path) {
				names = append(names, m.Name)
			}
		}
		slices.Sort(names)
		for _, name := range names {
			matches = append(matches, link{t, name, selector.Policy, at})
		}
		for _, old := range s.managed.Status.References {
			if old.Path == path && old.Kind == t.Kind.Kind && strings.HasPrefix(old.APIVersion, t.Group+"/") {
				chosen = append(chosen, link{t, old.Name, selector.Policy, at})
				stands = stands && old.Value != "" && slices.Contains(names, old.Name)
			}
		}
	}
	switch {
	case len(chosen) > 0 && (stands || len(matches) == 0 && selector.Policy.IsResolutionPolicyOptional()):
		return chosen, nil
	case len(matches) == 0 && !selector.Policy.IsResolutionPolicyOptional():
		return nil, problem.New(apis.ReasonRefNotFound, "%s: no %s matches", at, targets[0].Kind.Kind)
	case len(matches) > 1 && !list:
		return matches[:1], nil
	}
	return matches, nil
}

func (s *session) matches(selector apis.Selector, t target, m *cluster.Managed, path string) bool {
	return t.KeyOf(m) != s.self &&
		labels.SelectorFromValidatedSet(selector.MatchLabels).Matches(labels.Set(m.Labels)) &&
		(selector.MatchControllerRef == nil || !*selector.MatchControllerRef || meta.HaveSameController(s.managed, m)) &&
		(m.DeletionTimestamp == nil || s.previous(t.ManagedKind, m.Name, path) != nil)
}

// previous returns what the status shows for a reference, or nil.
func (s *session) previous(k *cluster.ManagedKind, name, path string) *apis.ResolvedReference {
	for _, old := range s.managed.Status.References {
		if old.Path == path && old.Kind == k.Kind.Kind && old.Name == name {
			return &old
		}
	}
	return nil
}

// use records that the object uses a resource. One that is being deleted takes no new users.
func (s *session) use(k *cluster.ManagedKind, used metav1.Object, path, at string) error {
	if used.GetDeletionTimestamp() != nil && s.previous(k, used.GetName(), path) == nil {
		return problem.New(apis.ReasonRefNotFound, "%s: %s is being deleted", at, k.Key(used.GetNamespace(), used.GetName()))
	}
	s.References = append(s.References, apis.ResolvedReference{
		Path: path, APIVersion: k.GroupVersion().String(), Kind: k.Kind.Kind, Name: used.GetName(),
	})
	return nil
}

// follow returns a link's value, or none if the link is optional and never had one.
func (s *session) follow(l link, path string) ([]any, error) {
	recorded := len(s.References)
	value, err := s.attribute(l, path)
	old := s.previous(l.ManagedKind, l.name, path)
	if err != nil && old != nil && old.Value != "" {
		// The last value stays on record, so that a missing target blanks nothing.
		s.References, value = append(s.References[:recorded], *old), old.Value
	} else if err == nil {
		s.References[recorded].Value = convert.Display(value)
	}
	if _, unresolved := errors.AsType[*problem.Problem](err); err != nil && (!unresolved || !l.policy.IsResolutionPolicyOptional()) {
		return nil, err
	}
	if value == nil {
		return nil, nil
	}
	return []any{value}, nil
}

func (s *session) attribute(l link, path string) (any, error) {
	key := l.Key(s.self.Namespace, l.name)
	s.reader.DependOn(key)
	m, err := l.Get(key)
	if err != nil {
		return nil, err
	}
	if m == nil {
		return nil, problem.New(apis.ReasonRefNotFound, "%s: %s does not exist", l.at, key)
	}
	if err := s.use(l.ManagedKind, m, path, l.at); err != nil {
		return nil, err
	}
	d, err := l.Descriptor()
	if err != nil {
		return nil, err
	}
	observed, err := tf.DecodeJSON(m.Status.AtProvider)
	if err != nil {
		return nil, err
	}
	// A target that waits for its users to go is not Ready, and its values hold.
	if !m.Is(xpv2.TypeReady) && m.DeletionTimestamp == nil {
		return nil, s.notReady(key, l.at, "is not ready")
	}
	attribute := convert.PatternPath(d.Root, l.attribute)
	value := convert.GetAPI(d.Root, observed, attribute)
	if value == nil || value == "" {
		return nil, s.notReady(key, l.at, "has no "+convert.APIPath(d.Root, "status.atProvider", attribute))
	}
	return value, nil
}

// notReady explains a wait for a resource, which may be waiting for this one.
func (s *session) notReady(key cluster.Key, at, why string) error {
	if s.cluster.Reaches(key, s.self, func(m *cluster.Managed) bool { return !m.Is(xpv2.TypeReady) }) {
		return problem.New(apis.ReasonRefCycle, "%s: %s is itself waiting for this resource; give one of them the value directly", at, key)
	}
	return problem.New(apis.ReasonRefNotReady, "%s: %s %s", at, key, why)
}
