package project

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tf/install"
	"github.com/jetway-io/jetway/internal/tf/schema"
	"github.com/jetway-io/jetway/internal/tool/atomicfile"
	"github.com/jetway-io/jetway/internal/tool/upjet"
)

// unknownVersion stands in jetway.yaml when a schema file comes with no version.
const unknownVersion = "0.0.0"

// InitOptions are the arguments of `jetway init`.
type InitOptions struct {
	Dir        string
	Source     string
	Version    string
	SchemaFile string
	Module     string
	APIGroup   string
	Include    []string
	// FromUpjet is the folder of an Upjet provider whose API the project is to have, or empty.
	FromUpjet string
	Docs      DocsOptions

	TerraformBinary string
	PluginDir       string
	// Log, if set, is told of each download.
	Log io.Writer

	Progress Progress
}

// Init takes a schema snapshot, writes whichever of the author's files are
// missing, and generates. An existing jetway.yaml is kept and obeyed, so Init
// also completes a project that starts from that file alone.
func Init(ctx context.Context, opts InitOptions) (*Report, error) {
	in := &initializer{opts: opts}
	defer in.close()
	if opts.FromUpjet != "" {
		if err := in.openCheckout(); err != nil {
			return nil, err
		}
	}
	if err := in.resolveProvider(); err != nil {
		return nil, err
	}
	if err := in.loadSchema(ctx); err != nil {
		return nil, err
	}
	report, err := in.generate(ctx)
	if mistakes, ok := errors.AsType[*config.Errors](err); ok && in.existing == nil {
		// The mistakes are in the flags: their lines are of a file that was never written.
		var plain []error
		for _, mistake := range *mistakes {
			plain = append(plain, errors.New(mistake.Message))
		}
		return nil, errors.Join(plain...)
	}
	return report, err
}

type initializer struct {
	opts InitOptions
	// upgrading is set if it only fetches a release, for Upgrade.
	upgrading bool

	// existing is the jetway.yaml that was there, or nil.
	existing *config.Config
	address  install.Address
	version  string
	schema   *schema.Provider
	fetched  lock.Checksums
	notes    []string
	// plugin is the executable that gave the schema, if one did. downloads holds it, if it had to be fetched.
	plugin, downloads string

	// The rest are set with FromUpjet. assumedVersion serves a schema file that does not say its own.
	checkout       *upjet.Checkout
	upjet          *upjet.Project
	assumedVersion string
}

// close removes the plugin, which is needed only this once, and can be over a gigabyte.
func (in *initializer) close() {
	if in.downloads != "" {
		os.RemoveAll(in.downloads)
	}
}

func (in *initializer) notef(format string, args ...any) {
	in.notes = append(in.notes, fmt.Sprintf(format, args...))
}

// resolveProvider takes the address and version from the flags and jetway.yaml.
func (in *initializer) resolveProvider() (err error) {
	source := in.opts.Source
	if _, err := os.Lstat(filepath.Join(in.opts.Dir, config.FileName)); err == nil {
		if in.existing, err = config.Load(in.opts.Dir); err != nil {
			return err
		}
		source, in.version = cmp.Or(source, in.existing.Terraform.Source), in.existing.Terraform.Version
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if source == "" {
		return errors.New("--source is required for a new project, as in --source hashicorp/random")
	}
	if in.address, err = install.ParseAddress(source); err != nil {
		return err
	}
	if in.opts.Version != "" {
		if in.version, err = install.ParseVersion(in.opts.Version); err != nil {
			return err
		}
	}
	if in.existing != nil {
		return in.checkFlagsAgree()
	}
	return nil
}

func (in *initializer) checkFlagsAgree() error {
	cfg := in.existing
	address, err := install.ParseAddress(cfg.Terraform.Source)
	if err != nil {
		return err
	}
	sameText := func(glob string, p config.Pattern) bool { return glob == p.Text }
	var flag, key string
	switch {
	case address.Name() != in.address.Name(), address.Host != in.address.Host && !address.AnyRegistry && !in.address.AnyRegistry:
		flag, key = "--source", "terraform.source"
	case cfg.Terraform.Version != in.version:
		flag, key = "--version", "terraform.version"
	case in.opts.APIGroup != "" && in.opts.APIGroup != cfg.API.Group:
		flag, key = "--api-group", "api.group"
	case len(in.opts.Include) > 0 && !slices.EqualFunc(in.opts.Include, cfg.Resources.Include, sameText):
		flag, key = "--include", "include"
	default:
		in.takeHost(address)
		return nil
	}
	return fmt.Errorf("%s already exists, and its %s differs from %s; edit the file and leave out the flag, or choose another folder",
		filepath.Join(in.opts.Dir, config.FileName), key, flag)
}

// takeHost keeps a registry that only one of --source and jetway.yaml names.
func (in *initializer) takeHost(written install.Address) {
	if in.address.AnyRegistry {
		in.address = written
	} else if written.AnyRegistry {
		in.notef("%s names no registry, so later commands use the CLI's own. To keep to this one, set terraform.source to %s.", config.FileName, in.address)
	}
}

func (in *initializer) loadSchema(ctx context.Context) (err error) {
	if in.opts.SchemaFile != "" {
		err = in.readSchemaFile()
	} else {
		err = in.askPlugin(ctx)
	}
	if err != nil {
		return err
	}
	// The snapshot is the same whichever CLI and registry it came through.
	in.schema.Address = in.address.Name()
	if in.version = cmp.Or(in.version, in.assumedVersion, unknownVersion); in.version == unknownVersion {
		in.notef("%s does not say which release it describes. Set terraform.version in %s before you run the provider.",
			in.opts.SchemaFile, config.FileName)
	} else {
		in.schema.Version = in.version
	}
	return nil
}

func (in *initializer) readSchemaFile() (err error) {
	if in.schema, err = schema.Load(in.opts.SchemaFile, in.address.String()); err != nil || in.schema.Version == "" {
		return err
	}
	described, err := install.ParseVersion(in.schema.Version)
	if err != nil {
		return fmt.Errorf("%s: %w", in.opts.SchemaFile, err)
	}
	if in.version = cmp.Or(in.version, described); in.version != described {
		return fmt.Errorf("%s describes version %s, not %s", in.opts.SchemaFile, described, in.version)
	}
	return nil
}

func (in *initializer) askPlugin(ctx context.Context) error {
	path, err := CLI(ctx, in.opts.TerraformBinary, in.opts.Log)
	if err != nil {
		return fmt.Errorf("%w\nName a CLI with --terraform-binary, or give the schema as a file with --schema", err)
	}
	cli, err := install.CheckCLI(ctx, path)
	if err != nil {
		return err
	}
	if in.downloads, err = os.MkdirTemp("", "jetway-plugin-"); err != nil {
		return err
	}
	plugin, err := install.ResolvePlugin(ctx, cli.Path, in.address, in.version, in.opts.PluginDir, in.downloads)
	if err != nil {
		return err
	}
	in.plugin = plugin.Executable
	for _, warning := range plugin.Warnings {
		in.notef("Warning: %s", warning)
	}
	text, err := install.FetchSchema(ctx, cli.Path, plugin)
	if err != nil {
		return err
	}
	checksum, err := plugin.Checksum()
	if err != nil {
		return err
	}
	in.version, in.fetched = plugin.Version, lock.Checksums{plugin.Platform: checksum}
	if in.schema, err = schema.Read(bytes.NewReader(text), in.address.String()); err != nil {
		return err
	}
	return completeSchema(ctx, in.schema, cli, plugin)
}

func (in *initializer) generate(ctx context.Context) (*Report, error) {
	cfg, configText, err := in.config(ctx)
	if err != nil {
		return nil, err
	}
	mod, modChanged, err := in.module(cfg)
	if err != nil {
		return nil, err
	}
	scaffolded, err := renderScaffold(in.opts.Dir, cfg, mod)
	if err != nil {
		return nil, err
	}
	if in.existing == nil {
		scaffolded[filepath.Join(in.opts.Dir, config.FileName)] = configText
	}
	snapshot, err := encodeSnapshot(in.schema)
	if err != nil {
		return nil, err
	}

	learned, err := in.learn(ctx, cfg)
	if err != nil {
		return nil, err
	}

	project := &Project{dir: in.opts.Dir, config: cfg, schema: in.schema, fetched: in.fetched}
	if in.existing == nil {
		project.newFiles = map[string][]byte{filepath.Join(in.opts.Dir, snapshotName): snapshot}
		maps.Copy(project.newFiles, learned)
	}
	if in.upjet != nil {
		path := filepath.Join(in.opts.Dir, config.DescriptionsName)
		project.newFiles[path], scaffolded[path] = cfg.Descriptions, cfg.Descriptions
	}

	// Nothing is on disk before this point.
	report, err := project.write(ctx, mod, Options{Progress: in.opts.Progress, AcceptBreaking: in.upjet != nil})
	if err != nil || report.Refused {
		return report, err
	}
	if err := errors.Join(atomicfile.Write(filepath.Join(in.opts.Dir, snapshotName), snapshot), report.keep(learned)); err != nil {
		return nil, err
	}
	if modChanged {
		if err := mod.save(); err != nil {
			return nil, err
		}
	}
	if err := in.writeScaffold(scaffolded, report); err != nil {
		return nil, err
	}
	report.Notes = append(in.notes, report.Notes...)
	if in.upjet != nil {
		// The lock that was made from the checkout is only a draft, and the CRDs are the judge.
		report.API = nil
		report.Upjet, err = in.upjet.Report(ctx, cfg.Output)
	}
	return report, err
}

// module returns the Go module for the generated code, and whether it needs saving.
func (in *initializer) module(cfg *config.Config) (*module, bool, error) {
	mod, err := readModule(in.opts.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		if mod, err = in.enclosingModule(cfg); mod == nil && err == nil {
			if mod, err = newModule(in.opts.Dir, cmp.Or(in.opts.Module, "example.com/provider-"+cfg.Name)); err != nil {
				return nil, false, err
			}
			return mod, true, mod.addJetway()
		}
	}
	switch {
	case err != nil:
		return nil, false, err
	case in.opts.Module != "" && in.opts.Module != mod.path():
		return nil, false, fmt.Errorf("%s already names the module %s, which differs from --module", mod.file.Syntax.Name, mod.path())
	case mod.hasJetway():
		return mod, false, nil
	default:
		in.notef("Added Jetway and its requirements to %s.", mod.file.Syntax.Name)
		return mod, true, mod.addJetway()
	}
}

// enclosingModule returns the module that an existing project is a part of, or
// nil. A new project always gets a module of its own.
func (in *initializer) enclosingModule(cfg *config.Config) (*module, error) {
	if in.existing == nil || in.opts.Module != "" {
		return nil, nil
	}
	mod, err := findModule(cfg.Output)
	if err != nil || mod == nil || !mod.hasJetway() {
		return nil, err
	}
	return mod, nil
}
