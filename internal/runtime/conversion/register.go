package conversion

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/go-logr/logr"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/queue"
)

// recheck is how often the authority's file and the cache of CRDs are looked at. That costs no request.
const recheck = time.Second

// A Registrar keeps CRDs pointing at the webhook, where no Crossplane does that.
type Registrar struct {
	Cluster *cluster.Cluster
	Log     logr.Logger
	// CRDs are the names of those whose versions differ.
	CRDs []string
	// CertsDir holds the authority in ca.crt, unless tls.crt is its own.
	CertsDir string
	// Origin is the webhook's URL without a path. If it is empty, the webhook is behind Service.
	Origin  string
	Service extv1.ServiceReference

	// done holds, by name, what a CRD and the authority were when the two last agreed.
	done map[string]registration
}

type registration struct {
	uid        types.UID
	generation int64
	authority  [sha256.Size]byte
}

// Start returns after a first round over the CRDs that are installed, and goes on until ctx ends.
func (r *Registrar) Start(ctx context.Context) {
	r.done = map[string]registration{}
	failures := 0
	round := func() time.Duration {
		err := r.registerAll(ctx)
		if failures++; err == nil || ctx.Err() != nil {
			failures = 0
			return recheck
		}
		r.Log.Error(err, "Cannot point the CRDs at the conversion webhook")
		return queue.Backoff(recheck, failures, time.Minute)
	}
	go func(wait time.Duration) {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
				wait = round()
			}
		}
	}(round())
}

func (r *Registrar) registerAll(ctx context.Context) error {
	authority, err := os.ReadFile(filepath.Join(r.CertsDir, "ca.crt"))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(authority) == 0 {
		authority, err = os.ReadFile(filepath.Join(r.CertsDir, "tls.crt"))
	}
	if err != nil {
		return err
	}
	want := &extv1.WebhookClientConfig{CABundle: authority, URL: new(r.Origin + path)}
	if r.Origin == "" {
		want.URL, want.Service = nil, new(r.Service)
		want.Service.Path = new(path)
	}
	digest := sha256.Sum256(authority)
	var errs []error
	for _, name := range r.CRDs {
		crd, err := r.Cluster.CRD(name)
		if err != nil {
			return err
		} else if crd == nil {
			continue
		}
		if now := (registration{crd.UID, crd.Generation, digest}); r.done[name] != now {
			if err := register(ctx, r.Cluster.Client.Discovery().RESTClient(), name, want); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", name, err))
			} else {
				r.done[name] = now
			}
		}
	}
	return errors.Join(errs...)
}

// register leaves alone a CRD that asks for no conversion, as one of an earlier release may not.
func register(ctx context.Context, client rest.Interface, name string, want *extv1.WebhookClientConfig) error {
	location := "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/" + name
	data, err := client.Get().AbsPath(location).DoRaw(ctx)
	if err != nil {
		return err
	}
	// The schemas are most of a CRD, and are not decoded.
	var crd struct {
		Metadata metav1.ObjectMeta
		Spec     struct {
			Conversion extv1.CustomResourceConversion
		}
	}
	if err := json.Unmarshal(data, &crd); err != nil {
		return err
	}
	if webhook := crd.Spec.Conversion.Webhook; webhook == nil || reflect.DeepEqual(webhook.ClientConfig, want) {
		return nil
	}
	if owner := metav1.GetControllerOf(&crd.Metadata); owner != nil {
		return fmt.Errorf("it is controlled by the %s %s, which says where its webhook is; leave out --webhook-service and --webhook-url", owner.Kind, owner.Name)
	}
	config, err := json.Marshal(want)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `[{"op":"add","path":"/spec/conversion/webhook/clientConfig","value":%s}]`, config)
	_, err = client.Patch(types.JSONPatchType).AbsPath(location).Body(patch).DoRaw(ctx)
	return err
}
