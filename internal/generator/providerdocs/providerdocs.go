// Package providerdocs holds what was learned from a Terraform provider's
// documentation, and reads and writes docs.json.gz, in which a project keeps that.
//
// Package registrydocs does the learning, once for each release. What is here is
// ready to use: no Markdown and no HCL is parsed when a project is generated.
package providerdocs

import (
	"strings"

	"github.com/jetway-io/jetway/internal/tf"
)

// Docs is the documentation of one release.
type Docs struct {
	// Credit says whose text this is, and where it came from.
	Credit string `json:"credit"`
	// Version is the release of the provider.
	Version string `json:"version,omitempty"`

	// Provider is the page of the provider block.
	Provider *Page `json:"provider,omitempty"`
	// Resources and DataSources are keyed by Terraform type.
	Resources   map[string]*Page `json:"resources,omitempty"`
	DataSources map[string]*Page `json:"dataSources,omitempty"`
}

// Page returns the page of a type. It is empty if there is none, or if d is nil.
func (d *Docs) Page(mode tf.Mode, terraformType string) *Page {
	var page *Page
	switch {
	case d == nil:
	case mode == tf.Provider:
		page = d.Provider
	case mode == tf.Data:
		page = d.DataSources[terraformType]
	default:
		page = d.Resources[terraformType]
	}
	if page == nil {
		return &Page{}
	}
	return page
}

// A Page is the documentation of one resource, data source or provider block.
type Page struct {
	Description string `json:"description,omitempty"`

	// Fields is keyed by a dotted Terraform path. For a nested field, the key may be
	// the end of the path, of two names or more, so that blocks that recur are held once.
	Fields map[string]Field `json:"fields,omitempty"`

	Import *Import `json:"import,omitempty"`

	// Examples are in the page's order.
	Examples []Example `json:"examples,omitempty"`
}

// A Field is what a page says of an argument or an attribute.
type Field struct {
	Description string `json:"description,omitempty"`
	// ForceNew says that changing the field replaces the resource.
	ForceNew bool `json:"forceNew,omitempty"`
}

// Field returns what the page says of the field at a dotted path. A nested field
// never gets the text of a top-level field with the same name.
func (p *Page) Field(path string) Field {
	for {
		if f, ok := p.Fields[path]; ok {
			return f
		}
		_, rest, _ := strings.Cut(path, ".")
		if !strings.Contains(rest, ".") {
			return Field{}
		}
		path = rest
	}
}

// Import is what a page says of the IDs that import a resource.
type Import struct {
	// Description is the page's sentence on what the ID is made of.
	Description string `json:"description,omitempty"`
	// IDs are formats or samples, as the page writes them.
	IDs []string `json:"ids,omitempty"`
}
