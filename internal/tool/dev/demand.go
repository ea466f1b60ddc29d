package dev

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
)

// A demand stands in for the kinds whose CRDs are not installed. It adds them to discovery and
// lists them as empty, and has one installed when a request is about an object of it.
type demand struct {
	// asks is read by whoever installs CRDs.
	asks chan ask

	mu     sync.Mutex
	absent map[schema.GroupResource]offer
	// changed is closed when absent is replaced.
	changed chan struct{}
}

// An ask is a request that waits for its CRD.
type ask struct {
	kind Kind
	done chan<- error
}

func newDemand() *demand { return &demand{asks: make(chan ask), changed: make(chan struct{})} }

// offer stands in for all of the API's kinds but the installed ones.
func (d *demand) offer(api *API, installed []Kind) {
	absent := map[schema.GroupResource]offer{}
	for _, o := range api.offers {
		absent[o.Resource.GroupResource()] = o
	}
	for _, kind := range installed {
		delete(absent, kind.Resource.GroupResource())
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	close(d.changed)
	d.absent, d.changed = absent, make(chan struct{})
}

func (d *demand) now() (absent map[schema.GroupResource]offer, changed <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.absent, d.changed
}

var requests = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

// serve is a [controlplane.Front].
func (d *demand) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	absent, _ := d.now()
	if len(absent) > 0 && asksForDiscovery(r) {
		serveDiscovery(w, r, next, absent)
		return
	}
	info, err := requests.NewRequestInfo(r)
	if err != nil {
		next.ServeHTTP(w, r)
		return
	}
	o, isAbsent := absent[schema.GroupResource{Group: info.APIGroup, Resource: info.Resource}]
	switch {
	case !isAbsent || !slices.Contains(o.versions, info.APIVersion):
	case info.Verb == "list":
		// `jetway status` lists every kind, and must not install them all.
		writeEmptyList(w, r, schema.GroupVersionKind{Group: info.APIGroup, Version: info.APIVersion, Kind: o.name})
		return
	case info.Verb == "watch" && r.URL.Query().Has("sendInitialEvents"):
		writeError(w, apierrors.NewBadRequest("list "+info.Resource+" before you watch them")) // An informer then does.
		return
	case info.Verb == "watch":
		d.awaitInstalled(r.Context(), o.Resource.GroupResource())
	default:
		if err := d.install(r.Context(), o.Kind); err != nil {
			writeError(w, apierrors.NewInternalError(fmt.Errorf("`jetway dev` cannot install the CRD of %s: %w", o.name, err)))
			return
		}
	}
	next.ServeHTTP(w, r)
}

func (d *demand) install(ctx context.Context, kind Kind) error {
	done := make(chan error, 1)
	select {
	case d.asks <- ask{kind, done}:
		return <-done
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (d *demand) awaitInstalled(ctx context.Context, resource schema.GroupResource) {
	for ctx.Err() == nil {
		absent, changed := d.now()
		if _, isAbsent := absent[resource]; !isAbsent {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func writeEmptyList(w http.ResponseWriter, r *http.Request, item schema.GroupVersionKind) {
	if strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadataList") {
		item = metav1.SchemeGroupVersion.WithKind("PartialObjectMetadata")
	}
	writeJSON(w, http.StatusOK, "application/json", metav1.PartialObjectMetadataList{
		TypeMeta: metav1.TypeMeta{APIVersion: item.GroupVersion().String(), Kind: item.Kind + "List"},
		// A watch from here starts with whatever exists by then.
		ListMeta: metav1.ListMeta{ResourceVersion: "0"}, Items: []metav1.PartialObjectMetadata{},
	})
}

func writeError(w http.ResponseWriter, err *apierrors.StatusError) {
	status := err.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	writeJSON(w, int(status.Code), "application/json", status)
}

func writeJSON[T any](w http.ResponseWriter, code int, contentType string, body T) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}
