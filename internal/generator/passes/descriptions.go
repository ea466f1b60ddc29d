package passes

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/descriptions"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/registrydocs"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// ReadDocs loads what the project has learned from the Terraform provider's documentation.
func ReadDocs(p *model.Provider) (err error) {
	if p.Config.ProviderDocs == nil {
		return nil
	}
	if p.Docs, err = providerdocs.Decode(p.Config.ProviderDocs); err != nil {
		return fmt.Errorf("%s is damaged; restore it from version control: %w", config.ProviderDocsName, err)
	}
	return nil
}

// KeepDescriptions puts the descriptions that the project keeps in place of the schema's.
func KeepDescriptions(p *model.Provider) error {
	if p.Config.Descriptions == nil {
		return nil
	}
	kept, err := descriptions.Decode(p.Config.Descriptions)
	if err != nil {
		return fmt.Errorf("%s is damaged; restore it from version control: %w", config.DescriptionsName, err)
	}
	for _, r := range p.Resources {
		if text, ok := kept.Resources[r.Type]; ok && r.Mode == tf.Managed {
			r.Description = cmp.Or(cleanDescription(text.Description), r.Description)
			r.Root.Walk(func(f *model.Field) bool {
				f.Description = cmp.Or(cleanDescription(text.Fields[f.Path()]), f.Description)
				return true
			})
		}
	}
	return nil
}

// FillDescriptions takes what the schema lacks from the Terraform provider's documentation:
// first from a folder that jetway.yaml points to, and then from what the project keeps.
func FillDescriptions(p *model.Provider) error {
	if p.Config.Docs != "" {
		folder, err := registrydocs.Open(os.DirFS(p.Config.Docs))
		if errors.Is(err, registrydocs.ErrNoPages) {
			return fmt.Errorf("the docs folder %s %w", p.Config.Docs, err)
		} else if err != nil {
			return fmt.Errorf("cannot read the docs folder of jetway.yaml, %s: %w", p.Config.Docs, err)
		}
		for _, r := range p.All() {
			page, err := folder.Describe(r.Mode, r.Type, r.Source)
			if err != nil {
				return fmt.Errorf("cannot read the documentation of %s: %w", r.Type, err)
			}
			fill(r, page)
		}
	}
	if p.Docs != nil {
		for _, r := range p.All() {
			fill(r, p.Docs.Page(r.Mode, r.Type))
			describeConventions(r)
		}
	}
	return nil
}

func fill(r *model.Resource, page *providerdocs.Page) {
	if r.Mode != tf.Provider {
		r.Description = cmp.Or(r.Description, cleanDescription(page.Description))
	}
	if len(page.Fields) == 0 {
		return
	}
	// A block that recurs thousands of times has each of its texts cleaned once.
	cleaned := map[string]string{}
	var visit func(t *model.Type, prefix string)
	visit = func(t *model.Type, prefix string) {
		for _, f := range t.Innermost().Fields {
			path := prefix + f.Name
			said := page.Field(path)
			if f.ForceNew = f.ForceNew || said.ForceNew; f.Description == "" && said.Description != "" {
				if _, done := cleaned[said.Description]; !done {
					cleaned[said.Description] = cleanDescription(said.Description)
				}
				f.Description = cleaned[said.Description]
			}
			if len(f.Type.Innermost().Fields) > 0 {
				visit(f.Type, path+".")
			}
		}
	}
	visit(r.Root, "")
}

// describeConventions covers the two fields that Terraform's SDKs add, and that pages therefore pass over.
func describeConventions(r *model.Resource) {
	if id := r.Root.Field("id"); id != nil && id.Computed && r.Mode != tf.Provider {
		id.Description = cmp.Or(id.Description, "The ID that the Terraform provider gives it.")
	}
	if timeouts := r.Root.Field("timeouts"); timeouts != nil && timeouts.Type.Kind == schema.Object {
		timeouts.Description = cmp.Or(timeouts.Description, "How long the Terraform provider waits for each operation, as in `30m`.")
	}
}

// maxDescription is in bytes. A few providers paste whole pages into their schema.
const maxDescription = 2000

// cleanDescription makes text one line that reads the same as a Go comment, to
// controller-gen and in YAML.
func cleanDescription(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) || strings.Contains(text, "  ") {
		text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, " "), func(r rune) bool {
			return r == ' ' || !unicode.IsPrint(r)
		}), " ")
	}
	// A comment that starts with one of these is a marker, or is dropped.
	for {
		trimmed := strings.TrimPrefix(strings.TrimLeft(text, " +-~>:"), "TODO")
		if trimmed == text {
			break
		}
		text = trimmed
	}
	if len(text) > maxDescription {
		text = strings.ToValidUTF8(text[:maxDescription], "") + "..."
	}
	return strings.TrimSpace(text)
}

// AddRemarks tells, in the API's own names, what else there is to know when
// setting a field.
func AddRemarks(_ *model.Provider, r *model.Resource) {
	r.Root.Walk(func(f *model.Field) bool {
		if f.Input() {
			f.Remarks = strings.Join(remarks(r, f), " ")
		} else if f.Ignored {
			f.Remarks = ignoredDescription
		}
		for _, alias := range f.Aliases {
			alias.Remarks = "Another way to give " + f.JSON + "."
		}
		return f.Visible()
	})
}

const replacesRemark = "Changing it replaces the resource."

func remarks(r *model.Resource, f *model.Field) []string {
	var all []string
	add := func(applies bool, remark string) {
		if applies {
			all = append(all, remark)
		}
	}
	explicit := f.Named && r.Upjet != nil && r.Upjet.NameExplicit
	add(f.Named && !explicit, "Bound to the external name.")
	add(explicit, "Needed to create the resource.")
	add(f.Plain, "All who can read the object can read a value that is given in plain.")
	add(f.Source.WriteOnly, "Write-only.")
	add(f.Restricted, "Only a cluster-scoped config may set this.")
	// The source knows better than the docs.
	add(f.ForceNew && f.Source.Facts == nil && r.Mode == tf.Managed, replacesRemark)
	if facts := f.Source.Facts; facts != nil {
		add(facts.Default != "" && !f.Sensitive(), "The default is "+cleanDescription("`"+facts.Default+"`")+".")
		add(facts.ForceNew, replacesRemark)
		relate := func(lead string, paths []string) {
			names := apiPaths(r, paths)
			add(len(names) > 0, lead+strings.Join(names, ", ")+".")
		}
		relate("Conflicts with ", facts.ConflictsWith)
		relate("Set exactly one of ", facts.ExactlyOneOf)
		relate("Set at least one of ", facts.AtLeastOneOf)
		relate("Set it together with ", facts.RequiredWith)
	}
	add(f.Source.Deprecated, "The Terraform provider has deprecated it.")
	return all
}

func apiPaths(r *model.Resource, paths []string) []string {
	var names []string
	for _, path := range paths {
		if f := r.Root.Find(path); f != nil && !f.Omitted() && shown(f.Parent) {
			names = append(names, f.APIPath())
		}
	}
	return names
}
