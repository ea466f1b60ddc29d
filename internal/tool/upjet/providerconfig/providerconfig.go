// Package providerconfig works out, from a checkout of an Upjet provider, what
// jetway.yaml must say for that provider's configs to work unchanged.
//
// The CRDs say which fields there are. A shipped mapping says what most of them mean. For
// the rest, the Go in internal/clients is parsed, never run, and names are compared.
package providerconfig

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/jetway-io/jetway/internal/resource/mapping"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// Read returns the text that goes under provider in jetway.yaml, and a sentence for
// each thing that it could not carry over. source is the Terraform provider, such
// as hashicorp/aws, and block is the schema of its provider block.
func Read(checkout fs.FS, crds []*extv1.CustomResourceDefinition, source string, block *schema.Resource) (yaml string, lost []string, err error) {
	r := &reader{block: block}
	categories := r.readCRDs(crds)
	if r.shipped = shippedFor(source, block); r.field("credentials") == nil && r.field(mapping.LocalSecretField) == nil {
		r.shipped = nil
	}
	known := r.shipped != nil
	if r.setup, err = readSetup(checkout, block); err != nil {
		return "", nil, err
	}
	out := settings{categories: categories}
	if !known {
		out.keys = r.chooseCredentials()
	}
	out.shipped, out.rules = r.shipped, r.exceptions(known)
	if !known {
		r.reportSetup()
	}
	yaml, err = out.print()
	return yaml, r.lost, err
}

type reader struct {
	block *schema.Resource
	// fields are those of the configs' specs, parents first.
	fields  []*field
	setup   setup
	shipped *mapping.Shipped
	lost    []string
}

func (r *reader) losef(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !slices.Contains(r.lost, sentence) {
		r.lost = append(r.lost, sentence)
	}
}

// shippedFor returns the mapping that is made for a Terraform provider, or nil.
func shippedFor(source string, block *schema.Resource) *mapping.Shipped {
	s := map[string]*mapping.Shipped{
		"aws": mapping.AWS, "google": mapping.Google, "google-beta": mapping.Google, "azurerm": mapping.Azure, "azuread": mapping.Azure,
		"vault": mapping.Vault, "keycloak": mapping.Keycloak,
	}[strings.ToLower(path.Base(source))]
	if s == nil || slices.ContainsFunc(s.Needs, func(name string) bool { return block.Fields.Get(name) == nil }) {
		return nil
	}
	return s
}

// chooseCredentials settles the mapping of a provider that has none of its own, and returns the keys that it renames.
func (r *reader) chooseCredentials() map[string]string {
	switch {
	case r.field("credentials.source") == nil && r.field(mapping.LocalSecretField) == nil:
		return nil
	case r.setup.whole != "" && len(r.setup.keys) == 0:
		r.shipped = mapping.Text
		return nil
	}
	r.shipped = mapping.JSON
	renamed := map[string]string{}
	for _, key := range r.setup.keysRead {
		switch to := cmp.Or(r.setup.keys[key], argumentLike(r.block, key)); to {
		case "":
			r.losef("The key %q of the credentials matches no argument of the provider block, so it is not used. Name its argument under provider.credentialKeys.", key)
		case key:
		default:
			renamed[key] = to
		}
	}
	if len(r.setup.keysRead) == 0 && len(r.block.Fields) > 0 {
		r.losef("The checkout does not show which keys the credentials have. They are taken to be a JSON object whose keys are arguments of the provider block.")
	}
	return renamed
}

func (r *reader) reportSetup() {
	for _, argument := range r.setup.computed {
		r.losef("The provider's code works out the argument %s by itself. Set it in spec.config, or in a config hook.", argument)
	}
	if r.setup.environment {
		r.losef("The provider's code sets environment variables for the Terraform provider. Set them in spec.env, or set their arguments in a config hook.")
	}
}

// argumentLike returns the dotted path of the input whose names differ from those of
// a path in nothing but case and separators, or "".
func argumentLike(block *schema.Resource, dotted string) string {
	fields := block.Fields
	var names []string
	for name := range strings.SplitSeq(dotted, ".") {
		i := slices.IndexFunc(fields, func(f *schema.Field) bool { return (f.Required || f.Optional) && mapping.SameName(f.Name, name) })
		if i < 0 {
			return ""
		}
		names, fields = append(names, fields[i].Name), fields[i].Type.Innermost().Fields
	}
	return strings.Join(names, ".")
}
