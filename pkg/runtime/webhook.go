package runtime

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/conversion"
)

// convertedCRDs names the CRDs that need the webhook, among those of the kinds that this process reconciles.
func convertedCRDs(kinds []cluster.Definition) (names []string, err error) {
	for _, k := range kinds {
		variants, err := descriptor.DecodeVariants(k.Encoded)
		if err != nil {
			return nil, err
		}
		if !k.Sibling && slices.ContainsFunc(variants, func(v descriptor.Variant) bool { return v.Namespaced == k.Namespaced }) {
			names = append(names, k.Plural+"."+k.Group)
		}
	}
	return names, nil
}

// startWebhook serves conversions until stop is called, if the provider has any to make. It calls failed if it cannot go on.
func startWebhook(p Provider, kinds []cluster.Definition, crds []string, s *settings, log logr.Logger, failed func(error)) (stop func(), err error) {
	if s.certsDir == "" && len(crds) > 0 {
		log.Info("The conversion webhook is off, so only stored versions work; give it a certificate with --certs-dir", "kinds", len(crds))
	}
	// A CRD that an Upjet provider has left may name the webhook although its versions are alike.
	if s.certsDir == "" || len(crds) == 0 && !p.followsUpjet() {
		return func() {}, nil
	}
	return conversion.Server{Host: s.webhookHost, Port: s.webhookPort, CertsDir: s.certsDir, Managed: kinds, Configs: p.configKinds()}.Start(failed)
}

// registerWebhook points the CRDs at the webhook until ctx ends, if the flags say where that is. One shard does it for all.
func registerWebhook(ctx context.Context, kube *cluster.Cluster, crds []string, s *settings, log logr.Logger) {
	if s.webhookURL == "" && s.webhookService == (service{}) || s.shard.Index > 0 || len(crds) == 0 {
		return
	}
	r := &conversion.Registrar{
		Cluster: kube, Log: log, CRDs: crds, CertsDir: s.certsDir, Origin: s.webhookURL,
		Service: extv1.ServiceReference{Namespace: s.webhookService.namespace, Name: s.webhookService.name, Port: new(int32(s.webhookPort))},
	}
	r.Start(ctx)
}

// A service is a flag value that names a Service.
type service struct{ namespace, name string }

func (s *service) Set(text string) error {
	namespace, name, _ := strings.Cut(text, "/")
	if len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%q is not the namespace and the name of a Service, with a slash between them", text)
	}
	*s = service{namespace, name}
	return nil
}

func (s *service) String() string { return path.Join(s.namespace, s.name) }

func (*service) Type() string { return "namespace/name" }

// isOrigin reports whether text is an HTTPS URL that ends with its host or port.
func isOrigin(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && text == "https://"+u.Host
}
