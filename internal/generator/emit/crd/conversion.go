package crd

import "github.com/jetway-io/jetway/internal/generator/model"

// conversion sends a kind whose versions differ to the provider's webhook. Whatever
// installs the CRD fills in where that runs.
func (p printer) conversion(_ *model.Kind) {
	p.Key(2, "conversion")
	p.Line(4, "strategy: Webhook")
	p.Key(4, "webhook")
	p.Strings(6, "conversionReviewVersions", []string{"v1"})
	p.Key(6, "clientConfig")
	p.Key(8, "service")
	p.String(10, "name", "provider")
	p.String(10, "namespace", "crossplane-system")
	p.String(10, "path", "/convert")
}
