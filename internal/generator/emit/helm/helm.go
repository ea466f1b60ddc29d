// Package helm prints the chart that runs a provider without Crossplane.
//
// The chart holds no CRDs. Helm stores a whole chart in one Secret, which those of
// a large provider would overflow, and it never updates a CRD that it installed.
package helm

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"

	"github.com/jetway-io/jetway/internal/generator/emit/files"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/templates"
)

// Folder holds the chart. It is not in package, all of whose YAML Crossplane's
// own tools would take for a part of the package.
const Folder = "charts"

// data is what the templates see.
type data struct {
	Notice, Name, Source, Version string
	// ConfigKind and ConfigAPIVersion name the config that resources use by default.
	ConfigKind, ConfigAPIVersion string
	Groups                       []group
	// Converted names the CRDs that need the conversion webhook. With none, the chart has no trace of it.
	Converted []string
}

type group struct {
	Name string
	// Plurals are those of all its kinds, and Owners of those that may own a Secret.
	Plurals, Owners []string
}

// Jobs returns the jobs that print the chart.
func Jobs(p *model.Provider) []files.Job {
	d := newData(p)
	// The patterns are well formed.
	top, _ := fs.Glob(templates.Files, "chart/files/*.tmpl")
	nested, _ := fs.Glob(templates.Files, "chart/files/templates/*.tmpl")
	var jobs []files.Job
	for _, source := range slices.Concat(top, nested) {
		name := strings.TrimSuffix(strings.TrimPrefix(source, "chart/files/"), ".tmpl")
		if name == "templates/webhook.yaml" && len(d.Converted) == 0 {
			continue
		}
		// Helm wants an underscore before the name of a file that Go would then not embed.
		name = strings.Replace(name, "helpers.tpl", "_helpers.tpl", 1)
		jobs = append(jobs, files.Job{Path: path.Join(Folder, d.Name, name), Print: func() ([]byte, error) { return render(source, d) }})
	}
	return jobs
}

func render(source string, d *data) ([]byte, error) {
	t := template.Must(template.New(path.Base(source)).Delims("[[", "]]").ParseFS(templates.Files, source))
	var out bytes.Buffer
	err := t.Execute(&out, d)
	return out.Bytes(), err
}

func newData(p *model.Provider) *data {
	d := &data{Notice: model.Notice, Name: "provider-" + p.Config.Name, Source: p.Config.Terraform.Source, Version: p.Config.Terraform.Version}
	for _, k := range model.WithoutAuxiliaries(p.Block.Kinds) {
		if !k.Namespaced && k.Scope == p.Scopes()[0] {
			d.ConfigKind, d.ConfigAPIVersion = k.Kind, k.Group()+"/"+k.Version()
		}
	}
	plurals, owners := map[string][]string{}, map[string][]string{}
	for _, r := range p.All() {
		for _, k := range r.Kinds {
			plurals[k.Group()] = append(plurals[k.Group()], k.Plural)
			if len(k.Variants) > 0 {
				d.Converted = append(d.Converted, k.Plural+"."+k.Group())
			}
			if r != p.Block {
				owners[k.Group()] = append(owners[k.Group()], k.Plural)
			}
		}
	}
	slices.Sort(d.Converted)
	for _, name := range slices.Sorted(maps.Keys(plurals)) {
		slices.Sort(plurals[name])
		slices.Sort(owners[name])
		d.Groups = append(d.Groups, group{Name: name, Plurals: plurals[name], Owners: owners[name]})
	}
	return d
}
