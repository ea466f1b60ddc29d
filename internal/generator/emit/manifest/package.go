package manifest

import (
	"github.com/jetway-io/jetway/internal/generator/emit/yamltext"
	"github.com/jetway-io/jetway/internal/generator/model"
)

// PackagePath is where the package's metadata goes.
const PackagePath = "package/crossplane.yaml"

// Package returns the metadata of the Crossplane package.
func Package(p *model.Provider) []byte {
	var w yamltext.Writer
	terraform := p.Config.Terraform
	w.Line(0, "# "+model.Notice)
	w.Line(0, "apiVersion: meta.pkg.crossplane.io/v1")
	w.Line(0, "kind: Provider")
	w.Key(0, "metadata")
	w.String(2, "name", "provider-"+p.Config.Name)
	w.Key(2, "annotations")
	w.String(4, "meta.crossplane.io/description", "Manages resources with the Terraform provider "+terraform.Source+" "+terraform.Version+".")
	w.Key(0, "spec")
	w.Strings(2, "capabilities", []string{"safe-start"})
	return w.Bytes()
}
