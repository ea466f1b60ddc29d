// Package fakeapi is a Kubernetes API server in memory, for unit tests of code
// that builds its own clients and so cannot take client-go's fakes.
//
// It gets, lists, watches and patches objects of any kind, and checks resource
// versions. It validates nothing. As a RoundTripper it opens no socket, so it
// works inside testing/synctest.
package fakeapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// A Server holds objects by RESOURCE/NAMESPACE/NAME, or RESOURCE/NAME. It ignores groups and versions.
type Server struct {
	t testing.TB

	mu      sync.Mutex
	changed *sync.Cond
	objects map[string]*unstructured.Unstructured
	// events[i] made the resource version i+1.
	events   []event
	paused   bool
	failures map[string]int
	requests []string
}

type event struct {
	Type   watch.EventType            `json:"type"`
	Object *unstructured.Unstructured `json:"object"`
}

// New returns a server that holds the objects of the YAML manifests.
func New(t testing.TB, manifests ...string) *Server {
	s := &Server{t: t, objects: map[string]*unstructured.Unstructured{}, failures: map[string]int{}}
	s.changed = sync.NewCond(&s.mu)
	s.Put(manifests...)
	return s
}

// Put creates or replaces objects. One that is replaced keeps its UID, unless the manifest has another.
func (s *Server) Put(manifests ...string) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, manifest := range manifests {
		obj := &unstructured.Unstructured{}
		check.Must(s.t, yaml.Unmarshal([]byte(manifest), obj))
		s.store(obj)
	}
}

// Object returns a copy of an object, or nil.
func (s *Server) Object(key string) *unstructured.Unstructured {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.objects[key].DeepCopy()
}

// Delete removes an object, whatever its finalizers.
func (s *Server) Delete(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record(watch.Deleted, s.objects[key].DeepCopy())
	delete(s.objects, key)
}

// PauseWatches holds events back, as a slow network does, or lets them through again.
func (s *Server) PauseWatches(paused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paused = paused
	s.changed.Broadcast()
}

// Fail answers a request, such as "GET secrets/a/b" or "GET secrets", with an HTTP status from now on.
func (s *Server) Fail(request string, status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures[request] = status
}

// Requests returns those since the last call, in the form that Fail takes.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func keyOf(obj *unstructured.Unstructured) string {
	resource, _ := meta.UnsafeGuessKindToResource(obj.GroupVersionKind())
	return path.Join(resource.Resource, obj.GetNamespace(), obj.GetName())
}

func (s *Server) store(obj *unstructured.Unstructured) {
	sort, uid := watch.Added, types.UID("uid-"+strconv.Itoa(len(s.events)))
	if old := s.objects[keyOf(obj)]; old != nil {
		sort, uid = watch.Modified, old.GetUID()
	}
	obj.SetUID(cmp.Or(obj.GetUID(), uid))
	s.objects[keyOf(obj)] = obj
	s.record(sort, obj)
}

func (s *Server) record(sort watch.EventType, obj *unstructured.Unstructured) {
	obj.SetResourceVersion(strconv.Itoa(len(s.events) + 1))
	s.events = append(s.events, event{sort, obj})
	s.changed.Broadcast()
}

// ServeHTTP serves all but watches.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, body := s.respond(r)
	defer body.Close()
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.Copy(w, body) // The client reports a response that is cut short.
}

// RoundTrip serves a request in this process.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	status, body := s.respond(r)
	return &http.Response{StatusCode: status, Header: http.Header{"Content-Type": {"application/json"}}, Body: body, Request: r}, nil
}

// keyIn turns /apis/GROUP/VERSION/namespaces/a/things/b/status into things/a/b.
func keyIn(r *http.Request) string {
	parts := strings.Split(strings.TrimSuffix(strings.Replace(r.URL.Path, "/api/", "/apis/core/", 1), "/status"), "/")[4:]
	if len(parts) > 2 && parts[0] == "namespaces" {
		parts = append([]string{parts[2], parts[1]}, parts[3:]...)
	}
	return path.Join(parts...)
}

func (s *Server) respond(r *http.Request) (int, io.ReadCloser) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key, query := keyIn(r), r.URL.Query()
	s.requests = append(s.requests, r.Method+" "+key)
	switch status := s.failures[r.Method+" "+key]; {
	case status != 0:
		return s.failure(status, key)
	case query.Has("sendInitialEvents"):
		return s.failure(http.StatusBadRequest, key) // The client then lists.
	case query.Has("watch"):
		return http.StatusOK, s.watch(r, key)
	case r.Method == http.MethodPatch:
		return s.patch(r, key)
	case r.Method != http.MethodGet:
		return s.failure(http.StatusMethodNotAllowed, key)
	case !strings.Contains(key, "/"):
		return http.StatusOK, s.encode(s.list(r, key))
	case s.objects[key] == nil:
		return s.failure(http.StatusNotFound, key)
	}
	return http.StatusOK, s.encode(view(r, s.objects[key]))
}

func (s *Server) encode(v json.Marshaler) io.ReadCloser {
	data, err := v.MarshalJSON()
	if err != nil {
		s.t.Errorf("cannot encode a response: %v", err)
	}
	return io.NopCloser(bytes.NewReader(data))
}

func (s *Server) failure(status int, key string) (int, io.ReadCloser) {
	e := apierrors.NewGenericServerResponse(status, "", schema.GroupResource{}, "", key, 0, false).ErrStatus
	return status, s.encode(&unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Status", "status": metav1.StatusFailure, "code": status, "reason": e.Reason, "message": e.Message,
	}})
}

func wantsMetadata(r *http.Request) bool {
	return strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadata")
}

func view(r *http.Request, obj *unstructured.Unstructured) *unstructured.Unstructured {
	if !wantsMetadata(r) {
		return obj
	}
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": obj.Object["metadata"]}}
}

func selects(r *http.Request, resource string, obj *unstructured.Unstructured) bool {
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	return err == nil && strings.HasPrefix(keyOf(obj), resource+"/") && selector.Matches(labels.Set(obj.GetLabels()))
}

// list takes the kind from the kind's CRD, since there may be no object to take it from.
func (s *Server) list(r *http.Request, resource string) *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetResourceVersion(strconv.Itoa(len(s.events)))
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		obj := s.objects[key]
		if selects(r, resource, obj) {
			list.Items = append(list.Items, *view(r, obj))
		}
		if strings.HasPrefix(key, "customresourcedefinitions/"+resource+".") {
			kind, _, _ := unstructured.NestedString(obj.Object, "spec", "names", "kind")
			list.SetAPIVersion(strings.TrimPrefix(path.Dir(r.URL.Path), "/apis/"))
			list.SetKind(kind + "List")
		}
	}
	if wantsMetadata(r) {
		list.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("PartialObjectMetadataList"))
	}
	return list
}
