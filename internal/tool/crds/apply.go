package crds

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/jetway-io/jetway/internal/generator/compat"
)

// An Action is what happens to one CRD.
type Action string

// The actions.
const (
	Create    Action = "create"
	Update    Action = "update"
	Unchanged Action = "unchanged"
	// Keep is for a CRD of the provider that the cluster has, and the release lacks.
	Keep   Action = "keep"
	Refuse Action = "refuse"
)

// A Step is the plan for one CRD.
type Step struct {
	Name   string `json:"name"`
	Action Action `json:"action"`
	// KeptVersions are those that the cluster has, and the release lacks.
	KeptVersions []string `json:"keptVersions,omitempty"`
	// Problems are the reasons to refuse.
	Problems []Problem `json:"problems,omitempty"`

	wanted *compat.CRD
	// resourceVersion is that of the CRD which was checked.
	resourceVersion string
}

// A Problem is a reason to refuse a change.
type Problem struct {
	// Object is NAMESPACE/NAME or NAME. It is empty for a problem of the CRD itself.
	Object  string `json:"object,omitempty"`
	Message string `json:"message"`
}

// A Plan has a step for each CRD, in order of name.
type Plan []Step

// Refused reports whether the plan cannot be applied.
func (p Plan) Refused() bool {
	return slices.ContainsFunc(p, func(s Step) bool { return s.Action == Refuse })
}

// Plan checks all the CRDs of a source against the cluster, and changes nothing.
func (c *Cluster) Plan(ctx context.Context, source *Source) (Plan, error) {
	wanted, err := source.CRDs(ctx)
	if err != nil {
		return nil, err
	}
	installed, err := c.definitions(ctx, related(wanted, false))
	if err != nil {
		return nil, err
	}
	live := map[string]*compat.CRD{}
	for _, crd := range installed {
		live[crd.Name] = crd
	}
	groups := map[string][]*compat.CRD{}
	for _, crd := range slices.Concat(installed, wanted) {
		groups[crd.Spec.Group] = append(groups[crd.Spec.Group], crd)
	}
	plan := make(Plan, len(wanted))
	if err := each(ctx, parallelCalls, len(wanted), func(ctx context.Context, i int) error {
		plan[i] = Step{Name: wanted[i].Name, wanted: wanted[i], Problems: nameClashes(wanted[i], groups[wanted[i].Spec.Group])}
		return c.check(ctx, &plan[i], live[wanted[i].Name])
	}); err != nil {
		return nil, err
	}
	for i := range plan {
		if delete(live, plan[i].Name); len(plan[i].Problems) > 0 {
			plan[i].Action = Refuse
		}
	}
	for name := range live {
		if !source.oneFile {
			plan = append(plan, Step{Name: name, Action: Keep})
		}
	}
	slices.SortFunc(plan, func(a, b Step) int { return strings.Compare(a.Name, b.Name) })
	return plan, nil
}

// nameClashes finds what a dry run does not: the server stores a CRD whose names
// are taken, and then never serves it. group holds the CRDs of the same group, in
// the cluster and in the release.
func nameClashes(crd *compat.CRD, group []*compat.CRD) (problems []Problem) {
	names := func(c *compat.CRD) []string {
		n := c.Spec.Names
		return append([]string{n.Kind, n.ListKind, n.Plural, n.Singular}, n.ShortNames...)
	}
	own := names(crd)
	for _, other := range group {
		taken := names(other)
		i := slices.IndexFunc(own, func(name string) bool { return name != "" && slices.Contains(taken, name) })
		if i < 0 || other.Name == crd.Name {
			continue
		}
		if clash := (Problem{Message: fmt.Sprintf("the name %s is taken by the CRD %s", own[i], other.Name)}); !slices.Contains(problems, clash) {
			problems = append(problems, clash)
		}
	}
	return problems
}

func (s *Step) refusef(format string, args ...any) {
	s.Problems = append(s.Problems, Problem{Message: fmt.Sprintf(format, args...)})
}

// check fills in a step. live is nil if the cluster lacks the CRD.
func (c *Cluster) check(ctx context.Context, s *Step, live *compat.CRD) error {
	if s.Action = Create; live != nil {
		s.Action, s.resourceVersion = Update, live.ResourceVersion
		s.keepVersions(live)
		s.keepWebhook(live)
		if live.DeletionTimestamp != nil {
			s.refusef("it is being deleted; wait until it is gone")
			return nil
		}
		if upToDate(live, s.wanted) {
			s.Action = Unchanged
			return nil
		}
		if owner := metav1.GetControllerOf(live); owner != nil {
			s.refusef("it is controlled by the %s %s, which would undo the change", owner.Kind, owner.Name)
		}
	}
	result, err := c.apply(ctx, s.wanted, s.resourceVersion, true)
	switch {
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err):
		s.refusef("the API server refuses it: %v", err)
		return nil
	case err != nil:
		return fmt.Errorf("cannot try out the CRD %s: %w", s.Name, err)
	case live == nil:
		return nil
	}
	problems, err := c.checkObjects(ctx, live, result)
	s.Problems = append(s.Problems, problems...)
	return err
}

// keepVersions adds the versions that the release lacks. Objects may be stored in
// one, and clients may use it.
//
// One that had the stored version's schema goes on having it. Without a webhook,
// each update through a version prunes the fields that either of the two lacks.
func (s *Step) keepVersions(live *compat.CRD) {
	s.wanted = s.wanted.DeepCopy()
	spec, next := &s.wanted.Spec, storedSchema(s.wanted)
	for _, version := range live.Spec.Versions {
		if findVersion(s.wanted, version.Name) == nil {
			if next != nil && !converted(s.wanted) && equality.Semantic.DeepEqual(version.Schema, storedSchema(live)) {
				version.Schema = next
			}
			version.Storage = false
			spec.Versions, s.KeptVersions = append(spec.Versions, version), append(s.KeptVersions, version.Name)
		}
	}
}

// keepWebhook keeps the place of the conversion webhook, which the provider fills in, unless the release has filled in its own.
func (s *Step) keepWebhook(live *compat.CRD) {
	if !converted(live) || !converted(s.wanted) || live.Spec.Conversion.Webhook == nil || s.wanted.Spec.Conversion.Webhook == nil {
		return
	}
	if webhook := s.wanted.Spec.Conversion.Webhook; webhook.ClientConfig == nil || webhook.ClientConfig.URL == nil && len(webhook.ClientConfig.CABundle) == 0 {
		webhook.ClientConfig = live.Spec.Conversion.Webhook.ClientConfig
	}
}

func storedSchema(crd *compat.CRD) *extv1.CustomResourceValidation {
	for _, version := range crd.Spec.Versions {
		if version.Storage {
			return version.Schema
		}
	}
	return nil
}

func converted(crd *compat.CRD) bool {
	return crd.Spec.Conversion != nil && crd.Spec.Conversion.Strategy == extv1.WebhookConverter
}

func findVersion(crd *compat.CRD, name string) *extv1.CustomResourceDefinitionVersion {
	for i := range crd.Spec.Versions {
		if crd.Spec.Versions[i].Name == name {
			return &crd.Spec.Versions[i]
		}
	}
	return nil
}

func upToDate(live, wanted *compat.CRD) bool {
	spec := wanted.Spec.DeepCopy()
	extv1.SetDefaults_CustomResourceDefinitionSpec(spec)
	holds := func(have, want map[string]string) bool { return maps.Equal(labels.Merge(have, want), have) }
	return holds(live.Labels, wanted.Labels) && holds(live.Annotations, wanted.Annotations) && equality.Semantic.DeepEqual(&live.Spec, spec)
}

// Apply carries out a plan that is not refused, and waits until its CRDs are served.
func (c *Cluster) Apply(ctx context.Context, plan Plan) error {
	steps := slices.DeleteFunc(slices.Clone(plan), func(s Step) bool { return s.Action != Create && s.Action != Update })
	if err := each(ctx, parallelCalls, len(steps), func(ctx context.Context, i int) error {
		if _, err := c.apply(ctx, steps[i].wanted, steps[i].resourceVersion, false); err != nil {
			return fmt.Errorf("cannot apply the CRD %s; others may have been applied, and it is safe to run again: %w", steps[i].Name, err)
		}
		return nil
	}); err != nil {
		return err
	}
	return each(ctx, parallelCalls, len(steps), func(ctx context.Context, i int) error {
		if err := c.awaitEstablished(ctx, steps[i].Name); err != nil {
			return fmt.Errorf("the CRD %s is applied, but is not served: %w", steps[i].Name, err)
		}
		return nil
	})
}
