package crds

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/tool/manifest"
)

const definitionKind = "CustomResourceDefinition"

// CRDs parses the source, and refuses a key that it does not know.
func (s *Source) CRDs(ctx context.Context) ([]*compat.CRD, error) {
	return s.parse(ctx, s.documents, true)
}

// parse reads some of the source's documents, and skips objects of other
// kinds. If strict is set, it refuses a key that would be dropped.
func (s *Source) parse(ctx context.Context, documents []manifest.Document, strict bool) ([]*compat.CRD, error) {
	parsed := make([][]*compat.CRD, len(documents))
	if err := each(ctx, runtime.GOMAXPROCS(0), len(documents), func(ctx context.Context, i int) (err error) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		parsed[i], err = parseDocument(documents[i], strict)
		return err
	}); err != nil {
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

func parseDocument(d manifest.Document, strict bool) (found []*compat.CRD, err error) {
	content, fault := d.Decode(true)
	if fault != nil {
		return nil, fault
	}
	for _, item := range manifest.Items(content) {
		if item.Object["kind"] == definitionKind {
			crd, err := parseCRD(item.Object, strict)
			if err != nil && d.Number > 1 {
				return nil, fmt.Errorf("%s, document %d: %w", d.File, d.Number, err)
			} else if err != nil {
				return nil, fmt.Errorf("%s: %w", d.File, err)
			}
			found = append(found, crd)
		}
	}
	return found, nil
}

func parseCRD(written map[string]any, strict bool) (*compat.CRD, error) {
	crd := &compat.CRD{}
	text, err := json.Marshal(written)
	switch err := cmp.Or(err, kjson.Unmarshal(text, crd)); {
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
	var understood map[string]any
	again, err := json.Marshal(crd)
	if err := errors.Join(err, json.Unmarshal(again, &understood)); err != nil {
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
