package project

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/tf/install"
	"github.com/jetway-io/jetway/internal/tool/upjet"
	"github.com/jetway-io/jetway/templates"
)

// openCheckout fills in the options that an Upjet provider's checkout answers.
func (in *initializer) openCheckout() (err error) {
	opts := &in.opts
	switch _, err := os.Lstat(filepath.Join(opts.Dir, config.FileName)); {
	case opts.APIGroup != "":
		return errors.New("--api-group cannot go with --from-upjet, which keeps the Upjet provider's groups")
	case err == nil:
		return fmt.Errorf("%s is a project already, and --from-upjet starts a new one; choose another folder", opts.Dir)
	}
	if in.checkout, err = upjet.Open(opts.FromUpjet); err != nil {
		return err
	}
	checkout, _ := os.Stat(opts.FromUpjet) // It has just been read.
	if dir, err := os.Stat(opts.Dir); err == nil && os.SameFile(dir, checkout) {
		return fmt.Errorf("%s is the checkout itself, and Jetway would write where Upjet has; choose a new folder", opts.Dir)
	}
	if opts.Source = cmp.Or(opts.Source, in.checkout.Source); opts.Source == "" {
		return fmt.Errorf("%s has no Makefile that sets TERRAFORM_PROVIDER_SOURCE, so name the Terraform provider with --source", opts.FromUpjet)
	}
	// The checkout's schema describes the checkout's release, and no other.
	theirs, _ := install.ParseVersion(in.checkout.Version) // One that does not parse is reported if it is used.
	if asked, _ := install.ParseVersion(opts.Version); opts.Version == "" || asked == theirs || theirs == "" {
		opts.SchemaFile = cmp.Or(opts.SchemaFile, in.checkout.SchemaFile)
	}
	if opts.Version == "" && opts.SchemaFile == "" {
		opts.Version = in.checkout.Version
	}
	in.assumedVersion = theirs
	return nil
}

// upjetConfig returns the configuration that has the checkout's API, with its text.
func (in *initializer) upjetConfig(ctx context.Context) (cfg *config.Config, text []byte, err error) {
	if in.upjet, err = in.checkout.Read(ctx, in.schema); err != nil {
		return nil, nil, err
	}
	indent := func(block string) (indented string) {
		for line := range strings.Lines(block) {
			indented += "  " + strings.TrimSuffix(line, "\n") + "\n"
		}
		return indented
	}
	const name = "jetway.upjet.yaml.tmpl"
	var out bytes.Buffer
	if err := template.Must(template.New(name).Funcs(template.FuncMap{"indent": indent}).ParseFS(templates.Files, "scaffold/"+name)).Execute(&out, struct {
		*upjet.Project
		Source, Version string
		Include         []string
	}{in.upjet, in.address.Source(), in.version, in.opts.Include}); err != nil {
		return nil, nil, err
	}
	if cfg, err = config.Parse(filepath.Join(in.opts.Dir, config.FileName), out.Bytes()); err != nil {
		return nil, nil, err
	}
	cfg.Lock, cfg.Descriptions = in.upjet.Lock(cfg), in.upjet.Descriptions
	return cfg, out.Bytes(), nil
}
