// Package upjet reads a checkout of an Upjet provider, and works out the project
// that has the same API.
//
// The CRDs say what the API is. The generated Go beside them says what each field is
// in Terraform, and what it refers to. The Go in config says how resources are named,
// and that is read without being run: see [evaluator].
//
// Most of what is learned becomes a jetway.lock, since that is the record of a
// published API which the generator keeps to. jetway.yaml gets the rest.
package upjet

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/jetway-io/jetway/internal/text/textfile"
)

// maxFileBytes is far above any source file of a provider.
const maxFileBytes = 64 << 20

// A Checkout is the working tree of an Upjet provider.
type Checkout struct {
	// Source and Version name its Terraform provider. Either is empty if it does not say.
	Source, Version string
	// SchemaFile is the path of that provider's schema, or empty if the checkout lacks it.
	SchemaFile string

	dir   string
	files fs.FS
	// module is the path of its Go module.
	module string
}

// Open reads what a checkout says about its Terraform provider.
func Open(dir string) (*Checkout, error) {
	c := &Checkout{dir: dir, files: os.DirFS(dir)}
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fmt.Errorf("cannot read the Upjet provider: %w", err)
	}
	goMod, err := c.read("go.mod")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if _, err := fs.Stat(c.files, "apis"); err != nil {
		return nil, fmt.Errorf("%s has no folder apis, so it is not the top of an Upjet provider's checkout", dir)
	}
	c.module = modfile.ModulePath(goMod)

	makefile, err := c.read("Makefile")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	variables := makeVariables(string(makefile))
	c.Source, c.Version = variables["TERRAFORM_PROVIDER_SOURCE"], variables["TERRAFORM_PROVIDER_VERSION"]
	c.Version = cmp.Or(c.Version, linkedVersion(goMod, c.Source))
	schemaFile := filepath.Join(dir, filepath.FromSlash(cmp.Or(variables["TERRAFORM_PROVIDER_SCHEMA"], "config/schema.json")))
	// The template has an empty object there, and Git LFS a short pointer.
	const tooShort = 200
	if info, err := os.Stat(schemaFile); err == nil && info.Size() > tooShort {
		c.SchemaFile = schemaFile
	}
	return c, nil
}

// linkedVersion returns the release of the Terraform provider that a go.mod requires, or "".
func linkedVersion(goMod []byte, source string) string {
	required := regexp.MustCompile(`(?m)/terraform-provider-` + regexp.QuoteMeta(path.Base(source)) + `(?:/v\d+)? v(\d+\.\d+\.\d+)\s`)
	if match := required.FindSubmatch(goMod); match != nil {
		return string(match[1])
	}
	return ""
}

func (c *Checkout) read(name string) ([]byte, error) {
	file, err := c.files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := textfile.Read(file, maxFileBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(c.dir, name), err)
	}
	return text, nil
}

var (
	makeAssignment = regexp.MustCompile(`^(?:export\s+)?(\w+)\s*([:?]*)=\s*([^#]*)`)
	makeReference  = regexp.MustCompile(`\$[({](\w+)[)}]`)
)

// makeVariables returns the variables of a Makefile that are plain text, or made of others that are.
func makeVariables(makefile string) map[string]string {
	variables := map[string]string{}
	for _, line := range strings.FieldsFunc(makefile, func(r rune) bool { return r == '\n' || r == '\r' }) {
		match := makeAssignment.FindStringSubmatch(strings.TrimSpace(line))
		if match == nil || match[2] == "?" && variables[match[1]] != "" {
			continue
		}
		value := makeReference.ReplaceAllStringFunc(match[3], func(reference string) string {
			return cmp.Or(variables[reference[2:len(reference)-1]], reference)
		})
		if !strings.Contains(value, "$") {
			variables[match[1]] = strings.Trim(strings.TrimSpace(value), `"'`)
		}
	}
	return variables
}
