package passes

import (
	"fmt"
	"math"

	"github.com/jetway-io/jetway/internal/generator/emit/crd"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// schemaBudget is what a namespaced CRD may take before its CEL rules. The slack
// covers the few more fields of the cluster-scoped one, so that both scopes get
// the same types whichever of them is generated.
const schemaBudget = crd.MaxBytes - ruleBytesBudget - 16<<10

const unlimited = math.MaxInt

// A detail says how many levels of fields a CRD types, and how many it describes.
type detail struct{ typed, described int }

// BuildKinds derives the API types from the fields, in as much detail as fits in
// a CRD. Descriptions of deep fields are given up first, and only then their types.
func BuildKinds(p *model.Provider) error {
	for _, r := range p.All() {
		d, err := mostDetail(p, r)
		if err != nil {
			return err
		}
		if d.described != unlimited {
			r.Notef("To fit in a CRD, only %d levels of fields have descriptions there. The reference page has them all.", d.described)
		}
		if d.typed != unlimited {
			r.Notef("To fit in a CRD, objects below %d levels of fields are free-form, unless they hold a sensitive field.", d.typed)
		}
		for _, scope := range p.Scopes() {
			r.Kinds = append(r.Kinds, newKinds(p, r, scope)...)
		}
	}
	return nil
}

// mostDetail leaves r built in the detail that it returns.
func mostDetail(p *model.Provider, r *model.Resource) (detail, error) {
	fits := func(d detail) bool {
		buildStructs(r, d)
		fitsIn := func(scope model.Scope) bool {
			return crd.Fits(newKinds(p, r, scope)[0], schemaBudget-(len(r.VersionsIn(scope))-1)*ruleBytesBudget)
		}
		return fitsIn(model.Namespaced) && (r.ClusterVersions == nil && r.Variants == nil || fitsIn(model.Cluster))
	}
	d := detail{unlimited, unlimited}
	if fits(d) {
		return d, nil
	}

	// Detail is added a level at a time, so that no try is much larger than a CRD.
	if d = (detail{1, 1}); !fits(d) {
		d.described = 0
	}
	if !fits(d) {
		return d, fmt.Errorf("%s does not fit in a CRD of %d bytes even with only its top-level and sensitive fields typed: "+
			"omit some in jetway.yaml, or exclude it", r.Type, crd.MaxBytes)
	}
	levels := depth(r.Root)
	for d.typed < levels && fits(detail{d.typed + 1, d.described}) {
		d.typed++
	}
	for d.described < levels && fits(detail{d.typed, d.described + 1}) {
		d.described++
	}
	if d.described >= levels {
		d.described = unlimited
	}
	if d.typed >= levels {
		d.typed = unlimited
	}
	buildStructs(r, d)
	return d, nil
}

func depth(t *model.Type) int {
	deepest := 0
	for _, f := range t.Innermost().Members() {
		deepest = max(deepest, 1+depth(f.Type))
	}
	return deepest
}

func buildStructs(r *model.Resource, d detail) {
	markFreeForm(r.Root, d.typed)
	r.Parameters = structBuilder{inputs: true, described: d.described}.object(r.Root, 0)
	if r.Mode != tf.Provider {
		r.Observation = structBuilder{described: d.described}.object(r.Root, 0)
	}
	for _, v := range r.Variants {
		buildStructs(v.Resource, d)
	}
}

// markFreeForm leaves the given number of levels typed, and with them every
// object on the way to a sensitive field. It reports whether t holds one.
func markFreeForm(t *model.Type, levels int) (sensitive bool) {
	for _, f := range t.Innermost().Members() {
		if !f.Visible() {
			sensitive = sensitive || !f.Omitted()
			continue
		}
		inner := f.Type.Innermost()
		holdsSecret := markFreeForm(inner, levels-1)
		f.FreeForm = levels <= 1 && !holdsSecret && inner.Kind == schema.Object && len(inner.Members()) > 0
		sensitive = sensitive || holdsSecret
	}
	return sensitive
}
