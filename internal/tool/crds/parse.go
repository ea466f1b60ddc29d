package crds

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator/compat"
)

const definitionKind = "CustomResourceDefinition"

// CRDs parses the source, and refuses a key that it does not know.
func (s *Source) CRDs(ctx context.Context) ([]*compat.CRD, error) {
	return s.parse(ctx, s.documents, true)
}

// parse reads some of the source's documents, and passes over objects of other
// kinds. If strict is set, it refuses a key that would be dropped.
func (s *Source) parse(ctx context.Context, documents []document, strict bool) ([]*compat.CRD, error) {
	parsed := make([][]*compat.CRD, len(documents))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i, d := range documents {
		g.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			object, err := d.json()
			if err == nil {
				parsed[i], err = parseObject(object, strict)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", d.place, err)
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	all := slices.Concat(parsed...)
	if len(all) == 0 && len(documents) == len(s.documents) {
		return nil, s.errEmpty()
	}
	slices.SortFunc(all, func(a, b *compat.CRD) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(all); i++ {
		if all[i].Name == all[i-1].Name {
			return nil, fmt.Errorf("%s defines the CRD %s twice", s.name, all[i].Name)
		}
	}
	return all, nil
}

// json spares JSON the YAML parser, which is slower and lacks some of its escapes.
func (d document) json() ([]byte, error) {
	if json.Valid(d.text) {
		return bytes.TrimSpace(d.text), nil
	}
	return yaml.YAMLToJSONStrict(d.text)
}

// parseObject takes one CRD, or a list such as kubectl get prints.
func parseObject(object []byte, strict bool) (found []*compat.CRD, err error) {
	var head struct {
		Kind  string            `json:"kind"`
		Items []json.RawMessage `json:"items"`
	}
	switch object[0] {
	case '[':
		head.Kind, err = "List", json.Unmarshal(object, &head.Items)
	case '{':
		err = kjson.Unmarshal(object, &head)
	}
	if err != nil {
		return nil, err
	}
	if head.Kind == definitionKind {
		crd, err := parseCRD(object, strict)
		return []*compat.CRD{crd}, err
	}
	for _, item := range head.Items {
		more, err := parseObject(item, strict)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

func parseCRD(object []byte, strict bool) (*compat.CRD, error) {
	crd := &compat.CRD{}
	switch err := kjson.Unmarshal(object, crd); {
	case err != nil:
		return nil, err
	case crd.APIVersion != "apiextensions.k8s.io/v1":
		return nil, fmt.Errorf("the CRD %s has the apiVersion %q, and only apiextensions.k8s.io/v1 is read", crd.Name, crd.APIVersion)
	case crd.Name == "" || crd.Spec.Group == "" || crd.Spec.Names.Kind == "" || len(crd.Spec.Versions) == 0:
		return nil, errors.New("a CRD lacks its name, its group, its kind or its versions")
	case !strict:
		return crd, nil
	}
	// The decoder's own strictness ends at a schema's items, which decode themselves.
	var written, understood map[string]any
	again, err := json.Marshal(crd)
	if err := errors.Join(err, json.Unmarshal(object, &written), json.Unmarshal(again, &understood)); err != nil {
		return nil, err
	}
	if path := dropped(written["spec"], understood["spec"]); path != "" {
		return nil, fmt.Errorf("the CRD %s has the unknown key spec%s", crd.Name, path)
	}
	return crd, nil
}

// dropped returns the path of a value that only written has, or "".
func dropped(written, understood any) string {
	switch w := written.(type) {
	case []any:
		u, _ := understood.([]any)
		for i := range min(len(w), len(u)) {
			if path := dropped(w[i], u[i]); path != "" {
				return fmt.Sprintf("[%d]%s", i, path)
			}
		}
	case map[string]any:
		u, _ := understood.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(w)) {
			inner, kept := u[key]
			if !kept && !omittable(w[key]) {
				return "." + key
			}
			if path := dropped(w[key], inner); path != "" {
				return "." + key + path
			}
		}
	}
	return ""
}

// omittable reports whether omitempty leaves out such a value.
func omittable(value any) bool {
	v := reflect.ValueOf(value)
	return value == nil || v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0
}
