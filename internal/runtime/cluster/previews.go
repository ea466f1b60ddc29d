package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/jetway-io/jetway/pkg/apis"
)

// A Preview is a question from a command.
type Preview struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec   apis.PreviewSpec   `json:"spec"`
	Status apis.PreviewStatus `json:"status"`
}

// Previews serves the Previews of one scope. Only their metadata is cached, so one that is left behind costs next to nothing.
type Previews struct {
	Kind
	// Changed must be set before the cluster starts. It gets nil for the side of an event on which the Preview is absent.
	Changed func(before, after *metav1.PartialObjectMetadata, initial bool)

	cluster *Cluster
	client  dynamic.NamespaceableResourceInterface

	mu   sync.Mutex
	stop context.CancelFunc
}

// addPreviews has the Previews of each group of configs watched while their CRD is installed.
func (c *Cluster) addPreviews(client dynamic.Interface) {
	for _, config := range c.options.Configs {
		kind := Kind{GroupVersionKind: config.GroupVersion().WithKind(apis.PreviewKind), Plural: apis.PreviewPlural, Namespaced: config.Namespaced}
		// A managed kind may have been published under the name.
		if config.Kind == ProviderConfig && c.byCRD[kind.crdName()] == nil {
			p := &Previews{Kind: kind, cluster: c}
			p.client = client.Resource(p.resource())
			c.previews, c.byCRD[kind.crdName()] = append(c.previews, p), p
		}
	}
}

// Previews returns those of each scope.
func (c *Cluster) Previews() []*Previews { return c.previews }

func (p *Previews) resource() schema.GroupVersionResource {
	return p.GroupVersion().WithResource(p.Plural)
}

func (p *Previews) setInstalled(ctx context.Context, _ *rest.Config, _ *http.Client, installed bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if installed == (p.stop != nil) || p.Changed == nil {
		return nil
	}
	if !installed {
		p.stop()
		p.stop = nil
		return nil
	}
	ctx, p.stop = context.WithCancel(ctx)
	_, err := p.cluster.watchMetadata(ctx, p.resource(), "", p.Changed)
	return err
}

// Subject returns the managed kind that a Preview asks about, or nil if the provider has none such in the Preview's scope.
func (p *Previews) Subject(preview *Preview) *ManagedKind {
	for _, k := range p.cluster.managedList {
		if k.Group == preview.Spec.Group && k.Plural == preview.Spec.Resource && k.configGroup == p.Group && k.Namespaced == p.Namespaced {
			return k
		}
	}
	return nil
}

// Fetch reads a Preview from the API server.
func (p *Previews) Fetch(ctx context.Context, key Key) (*Preview, error) {
	obj, err := p.client.Namespace(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", key, err)
	}
	preview := &Preview{}
	data, err := obj.MarshalJSON()
	return preview, cmp.Or(err, json.Unmarshal(data, preview))
}

// WriteStatus replaces a Preview's status, unless the object has since been replaced or its spec has changed.
func (p *Previews) WriteStatus(ctx context.Context, preview *Preview, status apis.PreviewStatus) error {
	data, err := json.Marshal(status)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `[{"op":"test","path":"/metadata/uid","value":%q},{"op":"test","path":"/metadata/generation","value":%d},{"op":"add","path":"/status","value":%s}]`,
		preview.UID, preview.Generation, data)
	_, err = p.client.Namespace(preview.Namespace).Patch(ctx, preview.Name, types.JSONPatchType, patch, metav1.PatchOptions{}, "status")
	return err
}
