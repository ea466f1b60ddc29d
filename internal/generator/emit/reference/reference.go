// Package reference prints a Markdown page for each kind, and an index of them.
package reference

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"text/template"

	"github.com/jetway-io/jetway/internal/generator/emit/manifest"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/text/inert"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/templates"
)

const folder = "docs/reference"

// IndexPath is where the index goes.
const IndexPath = folder + "/README.md"

// Path returns where a resource's page goes.
func Path(r *model.Resource) string { return path.Join(folder, link(r)) }

func link(r *model.Resource) string {
	stem := r.FileStem()
	if stem == "readme" {
		stem += "-kind"
	}
	return path.Join(r.Group.Folder, stem+".md")
}

var parsed = template.Must(template.ParseFS(templates.Files, "reference/*.tmpl"))

func execute(name string, data any) ([]byte, error) {
	var buf bytes.Buffer
	err := parsed.ExecuteTemplate(&buf, name, data)
	return buf.Bytes(), err
}

// Index returns the list of all kinds.
func Index(p *model.Provider) ([]byte, error) {
	type entry struct{ Kind, Link, Terraform string }
	type group struct {
		Name    string
		Entries []entry
	}
	nouns := map[tf.Mode]string{tf.Provider: "provider", tf.Managed: "resource", tf.Data: "data source"}
	var groups []group
	for _, g := range p.Groups {
		listed := group{Name: g.Name(p.Scopes()[0])}
		if g.OwnVersion {
			listed.Name += "/" + g.Version
		}
		for _, r := range g.Resources {
			listed.Entries = append(listed.Entries, entry{r.Kind, link(r), nouns[r.Mode] + " `" + cell(r.Type) + "`"})
		}
		groups = append(groups, listed)
	}
	var credit string
	if p.Docs != nil {
		credit = cell(p.Docs.Credit)
	}
	return execute("index.md.tmpl", struct {
		Notice, Name, Source, Version, Credit string
		Groups                                []group
	}{model.Notice, p.Config.Name, p.Config.Terraform.Source, p.Config.Terraform.Version, credit, groups})
}

var placements = map[tf.Mode]string{
	tf.Provider: "These go in `spec.config`.",
	tf.Managed: "Required and optional fields go in `spec.forProvider` or `spec.initProvider`. " +
		"`status.atProvider` shows all that are not sensitive.",
	tf.Data: "Required and optional fields go in `spec.forProvider`. " +
		"`status.atProvider` shows all that are not sensitive, and is refreshed on each poll.",
}

// Page returns the page of a resource, which covers both scopes.
func Page(p *model.Provider, r *model.Resource) ([]byte, error) {
	var notes []string
	if r.NameField != "" {
		notes = append(notes, "The external name is the Terraform argument `"+r.NameField+"`.")
	}
	if r.ImportID != "" {
		notes = append(notes, "The import ID is `"+r.ImportID+"`.")
	} else if documented := p.Docs.Page(r.Mode, r.Type).Import; documented != nil {
		notes = append(notes, importNote(documented))
	}
	for _, version := range r.AlsoServed {
		if r.Variants == nil {
			notes = append(notes, "The version `"+version+"` is served too, with the same fields.")
		}
	}
	for _, v := range r.Variants {
		notes = append(notes, "The version `"+v.Version+"` of `"+r.Group.Name(v.Scope)+"` is served too. "+differences(v))
	}
	var details []string
	if r.Mode != tf.Provider {
		details = connectionDetails(r.Root, "attribute")
	}
	kinds := model.WithoutAuxiliaries(r.Kinds)
	return execute("kind.md.tmpl", struct {
		Notice, Kind, Description, Example, Placement, Source, Spec string
		Kinds                                                       []*model.Kind
		NeedsValues, FromDocs                                       bool
		Notes, Details                                              []string
		Aliases, Identifiers                                        map[string]string
		Sections                                                    []*section
	}{
		Notice:      model.Notice,
		Kind:        r.Kind,
		Description: cell(kinds[0].Description),
		Example:     string(manifest.Example(kinds[0])),
		NeedsValues: manifest.NeedsValues(kinds[0]),
		FromDocs:    r.Example.FromDocs,
		Placement:   placements[r.Mode],
		Source:      p.Config.Terraform.Source,
		Kinds:       kinds,
		Spec:        specRows(r.Spec),
		Notes:       notes,
		Details:     details,
		Aliases:     r.ConnectionDetails,
		Identifiers: r.Identifiers,
		Sections:    sections(r),
	})
}

// importNote says what the Terraform provider's documentation does of the import ID.
func importNote(documented *providerdocs.Import) string {
	var ids []string
	for _, id := range documented.IDs {
		ids = append(ids, "`"+strings.ReplaceAll(inert.Line(id), "`", "'")+"`")
	}
	lead := "The import ID looks like "
	if documented.Description != "" {
		lead = "It is imported by " + inert.Line(documented.Description) + ", as in "
	}
	return withoutHTML(lead + strings.Join(ids, " or ") + ".")
}

// differences says how a version differs from the one that the page describes.
func differences(v *model.Variant) string {
	var phrases []string
	for _, d := range v.Differences {
		var ways []string
		for way, applies := range map[string]bool{"called `" + d.Name + "`": d.Name != "", "a list of one": d.Listed, "an object": d.Single, "a " + string(d.Kind): d.Kind != ""} {
			if applies {
				ways = append(ways, way)
			}
		}
		slices.Sort(ways)
		phrases = append(phrases, "`"+d.Path+"` is "+strings.Join(ways, " and "))
	}
	return "There " + strings.Join(phrases, ", ") + "."
}
