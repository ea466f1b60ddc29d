package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/registrydocs"
	"github.com/jetway-io/jetway/internal/generator/sample"
	"github.com/jetway-io/jetway/internal/text/inert"
	"github.com/jetway-io/jetway/internal/tf/plugin"
)

// DocsOptions say where the Terraform provider's documentation comes from. With the
// zero value, only jetway.yaml can name a source.
type DocsOptions struct {
	// Source is a folder, a URL or [config.NoDocs]. If it is empty, jetway.yaml decides.
	Source string
	// Host has the repositories of the public registries' providers, and serves if nothing names a source.
	Host string
}

// learn reads the release's docs, and has its plugin check them. It puts the results
// into cfg, and returns them as files of the project.
func (in *initializer) learn(ctx context.Context, cfg *config.Config) (files map[string][]byte, err error) {
	docs, err := in.readDocs(ctx, cfg)
	if err != nil {
		return nil, err
	}
	files = map[string][]byte{}
	if in.plugin != "" {
		offline, err := plugin.OfflineAt(in.address, in.plugin)
		if err != nil {
			return nil, err
		}
		defer offline.Close()
		samples, err := sample.Check(ctx, in.schema, docs, offline.Validate)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil:
			in.notef("The plugin could not check the examples, so it may refuse some: %v", err)
		case len(samples.Blocks) > 0 || cfg.Samples != nil:
			if cfg.Samples, err = sample.Encode(samples); err != nil {
				return nil, err
			}
			files[filepath.Join(in.opts.Dir, config.SamplesName)] = cfg.Samples
		}
	}
	if docs != nil {
		if cfg.ProviderDocs, err = providerdocs.Encode(docs); err != nil {
			return nil, err
		}
		files[filepath.Join(in.opts.Dir, config.ProviderDocsName)] = cfg.ProviderDocs
	}
	return files, nil
}

// keep writes what learn has returned.
func (r *Report) keep(files map[string][]byte) error {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := r.update(path, files[path]); err != nil {
			return err
		}
	}
	return nil
}

// readDocs returns nil if there are none. That is an error only if the author has named a source.
func (in *initializer) readDocs(ctx context.Context, cfg *config.Config) (*providerdocs.Docs, error) {
	source := cmp.Or(in.opts.Docs.Source, cfg.Terraform.Docs, cfg.Docs)
	unwanted := source == config.NoDocs || source == "" && in.opts.Docs.Host == ""
	var why string
	switch {
	case unwanted && (cfg.Terraform.Docs == config.NoDocs || in.upgrading && cfg.ProviderDocs == nil):
		return nil, nil // The author has been told what that costs.
	case unwanted:
		why = "The provider's docs were not read."
	case source != "":
		docs, err := in.readDocsFrom(ctx, source)
		if err != nil {
			return nil, fmt.Errorf("cannot read the provider's docs: %w\nTo go without them, give --docs=none", err)
		}
		return docs, nil
	case !in.address.Public():
		why = "The provider's docs were not read, since " + in.address.Host + " does not say where its repository is."
	default:
		docs, err := in.readDocsFrom(ctx, in.opts.Docs.Host+"/"+in.address.Namespace+"/terraform-provider-"+in.address.Type)
		if err == nil || ctx.Err() != nil {
			return docs, cmp.Or(context.Cause(ctx), err)
		}
		why = "The provider's docs could not be read: " + inert.Line(err.Error()) + "."
	}
	loss := "So descriptions that the schema lacks are missing, as are import IDs and which fields force a replacement. Fewer references are found, and fewer examples work as they are."
	if cfg.ProviderDocs != nil {
		loss = "The project keeps those that it has, in " + config.ProviderDocsName + "."
	}
	in.notef("%s %s To read them, run `jetway init %s --docs FOLDER`, or give a URL.", why, loss, in.opts.Dir)
	return nil, nil
}

func (in *initializer) readDocsFrom(ctx context.Context, source string) (*providerdocs.Docs, error) {
	dir, where, origin := source, source, ""
	if config.IsURL(source) {
		if in.version == unknownVersion {
			return nil, errors.New("it is not known which release to fetch; give --version")
		}
		archive, err := archiveURL(source, in.version)
		if err != nil {
			return nil, err
		}
		if dir, err = os.MkdirTemp("", "jetway-docs-"); err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		where = withoutSecrets(archive)
		if origin = ", at " + where; in.opts.Log != nil {
			fmt.Fprintf(in.opts.Log, "Fetching the provider's docs from %s\n", where)
		}
		if err := fetchPages(ctx, archive, dir); err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
	}
	// What is read gets published, so no link may lead out of the folder.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files := root.FS()
	docs, err := registrydocs.Read(files, in.schema)
	switch {
	case errors.Is(err, registrydocs.ErrNoPages):
		return nil, fmt.Errorf("%s %w", where, err)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", where, err)
	case len(docs.Resources)+len(docs.DataSources) == 0:
		return nil, fmt.Errorf("%s has no page of any type of %s", where, in.address.Name())
	}
	docs.Credit = fmt.Sprintf("Descriptions, import IDs and examples derive from the documentation of %s%s, which belongs to its authors.%s", in.address.Name(), origin, licence(files))
	if have, all := len(docs.Resources)+len(docs.DataSources), len(in.schema.Resources)+len(in.schema.DataSources); have < all {
		in.notef("The provider's docs cover %d of its %d types.", have, all)
	}
	return docs, nil
}

var licenceNames = []string{"LICENSE", "LICENSE.txt", "LICENSE.md", "LICENCE", "COPYING"}

// licence returns a sentence with the head of a repository's licence, which names it and often the holder of the copyright.
func licence(files fs.FS) string {
	for _, name := range licenceNames {
		text, err := registrydocs.ReadText(files, name)
		if err != nil {
			continue
		}
		var head []string
		for line := range strings.Lines(text) {
			if line = strings.Trim(line, " \t\r\n#=-"); line != "" && len(line) < 200 && len(head) < 2 {
				head = append(head, inert.Line(line))
			}
		}
		return fmt.Sprintf(" Its %s starts: %q.", name, strings.Join(head, " "))
	}
	return ""
}
