package dev

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	discovery "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientdiscovery "k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/clientcmd"
)

// An offer is what discovery says of a resource's or a Lookup's kind.
type offer struct {
	Kind
	name, singular string
	// versions starts with the stored one.
	versions, categories []string
}

func (o offer) discovery(version string) discovery.APIResourceDiscovery {
	d := discovery.APIResourceDiscovery{
		Resource: o.Resource.Resource, SingularResource: o.singular, Categories: o.categories, Scope: discovery.ScopeCluster,
		ResponseKind: &metav1.GroupVersionKind{Group: o.Resource.Group, Version: version, Kind: o.name},
		Verbs:        []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"},
	}
	if o.Namespaced {
		d.Scope = discovery.ScopeNamespace
	}
	return d
}

// asksForDiscovery reports whether a request is for all kinds at once, as clients since Kubernetes 1.30 ask.
func asksForDiscovery(r *http.Request) bool {
	return r.Method == http.MethodGet && r.URL.Path == "/apis" && strings.Contains(r.Header.Get("Accept"), clientdiscovery.AcceptV2)
}

// serveDiscovery adds kinds to the API server's answer.
func serveDiscovery(w http.ResponseWriter, r *http.Request, next http.Handler, absent map[schema.GroupResource]offer) {
	plain := r.Clone(r.Context())
	plain.Header.Set("Accept", clientdiscovery.AcceptV2)
	plain.Header.Del("Accept-Encoding")
	plain.Header.Del("If-None-Match")
	answer := &recorder{header: http.Header{}}
	next.ServeHTTP(answer, plain)
	var list discovery.APIGroupDiscoveryList
	if answer.code != http.StatusOK || json.Unmarshal(answer.Bytes(), &list) != nil {
		next.ServeHTTP(w, r) // The client gets the failure as it is.
		return
	}
	for _, o := range slices.SortedFunc(maps.Values(absent), func(a, b offer) int {
		return cmp.Or(cmp.Compare(a.Resource.Group, b.Resource.Group), cmp.Compare(a.name, b.name))
	}) {
		if strings.HasPrefix(r.UserAgent(), "kubectl/") {
			o.categories = nil // kubectl reads all of its cache again for each kind in a category, which for hundreds takes minutes.
		}
		group := entry(&list.Items, discovery.APIGroupDiscovery{ObjectMeta: metav1.ObjectMeta{Name: o.Resource.Group}},
			func(g *discovery.APIGroupDiscovery) string { return g.Name })
		for _, name := range o.versions {
			version := entry(&group.Versions, discovery.APIVersionDiscovery{Version: name, Freshness: discovery.DiscoveryFreshnessCurrent},
				func(v *discovery.APIVersionDiscovery) string { return v.Version })
			entry(&version.Resources, o.discovery(name), func(r *discovery.APIResourceDiscovery) string { return r.Resource })
		}
	}
	writeJSON(w, http.StatusOK, clientdiscovery.AcceptV2, list)
}

// forgetDiscovery removes what kubectl has cached of a server's kinds. For hours, it would leave a new one out of its categories.
func forgetDiscovery(kubeconfig string) error {
	access, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	server, err := url.Parse(access.Host)
	if err != nil {
		return err
	}
	cache := cmp.Or(os.Getenv("KUBECACHEDIR"), filepath.Join(clientcmd.RecommendedConfigDir, "cache"))
	return os.RemoveAll(filepath.Join(cache, "discovery", server.Hostname()+"_"+server.Port()))
}

// entry returns the item of a list that has the name of another, which it adds if there is none.
func entry[T any](list *[]T, item T, name func(*T) string) *T {
	for i := range *list {
		if name(&(*list)[i]) == name(&item) {
			return &(*list)[i]
		}
	}
	*list = append(*list, item)
	return &(*list)[len(*list)-1]
}

// A recorder keeps an answer in memory.
type recorder struct {
	bytes.Buffer
	header http.Header
	code   int
}

func (r *recorder) Header() http.Header  { return r.header }
func (r *recorder) WriteHeader(code int) { r.code = code }
