package cluster

import (
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestEditMetadata(t *testing.T) {
	const get, patch = "GET things/a/x", "PATCH things/a/x"
	type annotations = map[string]string
	hold := func(held bool) func(*Metadata) { return func(m *Metadata) { m.Hold("ours", held) } }
	for purpose, c := range map[string]struct {
		// meanwhile is the metadata that someone else writes after the object was read.
		before, meanwhile string
		edit              func(*Metadata)
		want              Metadata
		requests          []string
		notFound          bool
	}{
		"a finalizer is added beside others": {
			before: "finalizers: [theirs]", edit: hold(true), want: Metadata{Finalizers: []string{"theirs", "ours"}}, requests: []string{patch},
		},
		"only our finalizer is removed": {
			before: "finalizers: [ours, theirs]", edit: hold(false), want: Metadata{Finalizers: []string{"theirs"}}, requests: []string{patch},
		},
		"an edit that changes nothing writes nothing": {
			before: "finalizers: [ours]", edit: hold(true), want: Metadata{Finalizers: []string{"ours"}},
		},
		"annotations are set and removed, and those that the cache drops stay": {
			before: "annotations: {old: v, kubectl.kubernetes.io/last-applied-configuration: v}",
			edit:   func(m *Metadata) { delete(m.Annotations, "old"); m.Annotations["empty"] = "" },
			want:   Metadata{Annotations: annotations{"empty": "", "kubectl.kubernetes.io/last-applied-configuration": "v"}}, requests: []string{patch},
		},
		"a conflict loses nobody's finalizer": {
			meanwhile: "finalizers: [theirs]", edit: hold(true), want: Metadata{Finalizers: []string{"theirs", "ours"}}, requests: []string{patch, get, patch},
		},
		"another object with the same name is left alone": {
			meanwhile: "uid: another", edit: hold(true), requests: []string{patch, get}, notFound: true,
		},
	} {
		t.Run(purpose, func(t *testing.T) {
			withCluster(t, []string{thingsCRD, thing("x", c.before, "")}, func(t *testing.T, f *fixture) {
				read := f.get("x")
				unchanged := read.DeepCopy()
				if c.meanwhile != "" {
					f.put(thing("x", c.meanwhile, ""))
				}
				if _, err := f.things.EditMetadata(t.Context(), read, c.edit); (err != nil) != c.notFound || apierrors.IsNotFound(err) != c.notFound {
					t.Errorf("got the error %v", err)
				}
				stored := f.api.Object("things/a/x")
				check.Equal(t, "stored", Metadata{stored.GetAnnotations(), stored.GetFinalizers()}, c.want)
				check.Equal(t, "requests", f.api.Requests(), c.requests)
				check.Equal(t, "the shared object", read.ObjectMeta, unchanged.ObjectMeta)
			})
		})
	}
}

func TestWriteStatus(t *testing.T) {
	for purpose, c := range map[string]struct {
		meanwhile, want string
		fails           bool
	}{
		"the whole status is replaced, whatever else has changed": {"labels: {edited: since}", `{"new":1}`, false},
		"another object with the same name is left alone":         {"uid: another", `{"old":1}`, true},
	} {
		t.Run(purpose, func(t *testing.T) {
			withCluster(t, []string{thingsCRD, thing("x", "", "")}, func(t *testing.T, f *fixture) {
				read := f.get("x")
				f.put(thing("x", c.meanwhile, "status: {atProvider: {old: 1}}"))
				err := f.things.WriteStatus(t.Context(), read, []byte(`{"atProvider": {"new": 1}}`), nil)
				check.Equal(t, "failed", err != nil, c.fails)
				check.Equal(t, "atProvider", string(f.get("x").Status.AtProvider), c.want)
			})
		})
	}
}
