package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/text/textfile"
	"github.com/jetway-io/jetway/internal/tf/install"
)

// UpgradeOptions are the arguments of `jetway upgrade`.
type UpgradeOptions struct {
	Dir string
	// Version is empty for the newest release.
	Version    string
	SchemaFile string
	Docs       DocsOptions

	TerraformBinary string
	PluginDir       string
	// Log, if set, is told of each download.
	Log io.Writer

	Options
}

// Upgrade moves a project to another release of its Terraform provider. Like
// Generate, it changes no file if it refuses a break, or finds rules that the release does not fit.
func Upgrade(ctx context.Context, opts UpgradeOptions) (*Report, error) {
	current, err := config.Load(opts.Dir)
	if err != nil {
		return nil, err
	}
	mod, err := requireModule(current.Output)
	if err != nil {
		return nil, err
	}
	release := &initializer{upgrading: true, opts: InitOptions{
		Dir: opts.Dir, SchemaFile: opts.SchemaFile, Docs: opts.Docs, TerraformBinary: opts.TerraformBinary, PluginDir: opts.PluginDir, Log: opts.Log,
	}}
	defer release.close()
	if err := release.fetchRelease(ctx, current, opts); err != nil {
		return nil, err
	}
	configPath := filepath.Join(opts.Dir, config.FileName)
	cfg, configText, err := withVersion(configPath, release.version)
	if err != nil {
		return nil, err
	}
	if cfg.Lock, err = publishedLock(ctx, opts.Dir, current, mod); err != nil {
		return nil, err
	}
	cfg.Descriptions, cfg.ProviderDocs, cfg.Samples = current.Descriptions, current.ProviderDocs, current.Samples
	learned, err := release.learn(ctx, cfg)
	if err != nil {
		return nil, err
	}
	snapshot, err := encodeSnapshot(release.schema)
	if err != nil {
		return nil, err
	}

	next := &Project{dir: opts.Dir, config: cfg, schema: release.schema, fetched: release.fetched}
	report, err := next.write(ctx, mod, opts.Options)
	if mistakes, ok := errors.AsType[*config.Errors](err); ok {
		return next.reportStaleRules(ctx, mistakes)
	}
	if err != nil || report.Refused {
		return report, err
	}
	report.Notes = append(release.notes, report.Notes...)
	// Should this be cut short, to run it again completes it.
	return report, errors.Join(report.keep(learned), report.update(filepath.Join(opts.Dir, snapshotName), snapshot), report.update(configPath, configText))
}

func (in *initializer) fetchRelease(ctx context.Context, cfg *config.Config, opts UpgradeOptions) (err error) {
	if in.address, err = install.ParseAddress(cfg.Terraform.Source); err != nil {
		return err
	}
	if opts.Version != "" {
		if in.version, err = install.ParseVersion(opts.Version); err != nil {
			return err
		}
	}
	switch err := in.loadSchema(ctx); {
	case err != nil:
		return err
	case in.version == unknownVersion:
		return fmt.Errorf("%s does not say which release it describes; give --version too", opts.SchemaFile)
	case opts.Version == "" && semver.Compare("v"+in.version, "v"+cfg.Terraform.Version) < 0:
		return fmt.Errorf("the release found is %s, which is older than the project's %s; to go back to it, give --version", in.version, cfg.Terraform.Version)
	}
	return nil
}

// publishedLock returns the lock, or else the one that the present snapshot gives.
func publishedLock(ctx context.Context, dir string, cfg *config.Config, mod *module) ([]byte, error) {
	if cfg.Lock != nil {
		return cfg.Lock, nil
	}
	provider, err := loadSnapshot(dir, cfg)
	if err == nil {
		var planned *plan
		if planned, err = (&Project{dir: dir, config: cfg, schema: provider}).plan(ctx, mod, Options{}); err == nil {
			return planned.out.Lock, nil
		}
	}
	return nil, fmt.Errorf("there is no %s, and the present API cannot be worked out without it: %w", config.LockName, err)
}

// withVersion returns jetway.yaml with another terraform.version, and all else as
// its author wrote it.
func withVersion(path, version string) (*config.Config, []byte, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	if cfg, err := config.Parse(path, raw); err != nil || cfg.Terraform.Version == version {
		return cfg, raw, err
	}
	// A file in UTF-16 has no match until it is decoded.
	decoded, err := textfile.Read(bytes.NewReader(raw), int64(len(raw))*2)
	if err != nil {
		return nil, nil, err
	}
	for _, text := range [][]byte{raw, decoded} {
		// Comments and other keys may hold versions too. The right one is that whose change shows.
		for _, at := range versionText.FindAllIndex(text, -1) {
			edited := slices.Concat(text[:at[0]], []byte(version), text[at[1]:])
			if cfg, err := config.Parse(path, edited); err == nil && cfg.Terraform.Version == version {
				return cfg, edited, nil
			}
		}
	}
	return nil, nil, fmt.Errorf("cannot find where %s spells terraform.version; set it to %s, and run this again", path, version)
}

var versionText = regexp.MustCompile(`\bv?\d+(\.\d+){0,2}([-+][\w.+-]+)?`)
