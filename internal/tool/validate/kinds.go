package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/text/suggest"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tool/admit"
)

// A served kind is one of the provider's, at one version.
type served struct {
	*generator.Kind
	version string
}

// A kind is ready to check objects.
type kind struct {
	served
	schema *admit.Schema
}

// A catalog finds the provider's kinds, and compiles those that are used.
type catalog struct {
	// roots are the provider's root group in each scope.
	roots           []string
	byGroup, byName map[string][]*generator.Kind
	compiled        map[served]*kind
}

func newCatalog(api *generator.API) *catalog {
	root := api.Config.API.Group
	c := &catalog{
		roots:   []string{root, strings.Replace(root, ".", ".m.", 1)},
		byGroup: map[string][]*generator.Kind{}, byName: map[string][]*generator.Kind{}, compiled: map[served]*kind{},
	}
	for _, k := range api.Kinds {
		c.byGroup[k.Group] = append(c.byGroup[k.Group], k)
		c.byName[k.Kind] = append(c.byName[k.Kind], k)
	}
	return c
}

// find returns an object's kind, or a fault if it was meant to be one of the
// provider's. For a foreign object it returns neither.
func (c *catalog) find(value map[string]any) (*generator.Kind, *convert.FieldError) {
	apiVersion, name := textAt(value, "apiVersion"), textAt(value, "kind")
	group, version, _ := strings.Cut(apiVersion, "/")
	var inGroup []string
	for _, k := range c.byGroup[group] {
		switch {
		case k.Kind != name:
			inGroup = append(inGroup, k.Kind)
		case slices.Contains(k.Versions, version):
			return k, nil
		default:
			return nil, fault("apiVersion", "%s is not served at version %q; did you mean %q?", name, version, k.APIVersion())
		}
	}
	meant := c.nearest(group, name)
	switch {
	case inGroup != nil && name == "":
		return nil, fault("kind", "is required")
	case meant != nil && apiVersion == "":
		return nil, fault("apiVersion", "is required; did you mean %q?", meant.APIVersion())
	case meant != nil:
		return nil, fault("apiVersion", "%s has no kind %s; did you mean %q?", group, name, meant.APIVersion())
	case inGroup != nil:
		return nil, fault("kind", "%s has no kind %q%s", group, name, suggest.Hint(name, inGroup))
	case c.owns(group) && hasArguments(value):
		return nil, fault("apiVersion", "the provider has no group %s; does jetway.yaml include the resource?", group)
	}
	return nil, nil
}

func (c *catalog) owns(group string) bool {
	return slices.ContainsFunc(c.roots, func(root string) bool { return group == root || strings.HasSuffix(group, "."+root) })
}

// hasArguments tells a managed resource from a composite one, which may share the provider's domain.
func hasArguments(value map[string]any) bool {
	spec, _ := value["spec"].(map[string]any)
	_, has := spec["forProvider"]
	return has
}

func fault(path, format string, args ...any) *convert.FieldError {
	return &convert.FieldError{Path: path, Problem: fmt.Sprintf(format, args...)}
}

// maxTypoDistance is how far a group may be from one of ours, and count as a typo.
const maxTypoDistance = 2

// nearest returns the kind of that name which a wrong group stands for, or nil.
func (c *catalog) nearest(group, name string) *generator.Kind {
	if len(c.byName[name]) == 0 {
		return nil
	}
	distance := func(k *generator.Kind) int { return levenshtein.Distance(group, k.Group, nil) }
	best := slices.MinFunc(c.byName[name], func(a, b *generator.Kind) int { return cmp.Compare(distance(a), distance(b)) })
	// Every provider has the config kinds, and tls is as near to aws as any typo.
	if c.owns(group) || group == "" || best.Mode != tf.Provider && distance(best) <= maxTypoDistance {
		return best
	}
	return nil
}

func (c *catalog) compile(k served) (*kind, error) {
	if compiled := c.compiled[k]; compiled != nil {
		return compiled, nil
	}
	text, err := k.CRD()
	if err != nil {
		return nil, err
	}
	var crd extv1.CustomResourceDefinition
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return nil, fmt.Errorf("cannot read the CRD of %s: %w", k.Kind.Kind, err)
	}
	schema, err := admit.Compile(crd.Spec.Versions[slices.Index(k.Versions, k.version)].Schema)
	if err != nil {
		return nil, fmt.Errorf("cannot compile the CRD of %s: %w", k.Kind.Kind, err)
	}
	c.compiled[k] = &kind{k, schema}
	return c.compiled[k], nil
}
