package terraform

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"
)

// Plugin is a release of a provider that is ready to run.
type Plugin struct {
	Address    Address
	Version    string
	Executable string
}

// FindPlugin returns the executable of one release. See [ResolvePlugin].
func FindPlugin(ctx context.Context, cli string, addr Address, version, mirror, cacheDir string) (string, error) {
	version, err := ParseVersion(version)
	if err != nil {
		return "", err
	}
	plugin, err := ResolvePlugin(ctx, cli, addr, version, mirror, cacheDir)
	return plugin.Executable, err
}

// ResolvePlugin finds a release, or the newest one if version is empty.
//
// With a filesystem mirror it looks only there, and runs no CLI. Otherwise the
// CLI installs the release from its registry. Downloads and unpacked archives
// are kept in cacheDir, which several processes may share.
func ResolvePlugin(ctx context.Context, cli string, addr Address, version, mirror, cacheDir string) (Plugin, error) {
	cacheDir, err := filepath.Abs(cacheDir)
	if err != nil {
		return Plugin{}, err
	}
	if mirror != "" {
		return findInMirror(mirror, addr, version, cacheDir)
	}
	if version != "" {
		if executable := executableIn(cachedRelease(cacheDir, addr, version), addr); executable != "" {
			return Plugin{Address: addr, Version: version, Executable: executable}, nil
		}
	}
	plugin, err := install(ctx, cli, addr, version, cacheDir)
	if err != nil {
		return Plugin{}, fmt.Errorf("cannot install %s (to work offline, name a filesystem mirror with --plugin-dir): %w",
			strings.TrimSpace(addr.Source()+" "+version), err)
	}
	return plugin, nil
}

func cachedRelease(cacheDir string, addr Address, version string) string {
	return filepath.Join(cacheDir, addr.Host, addr.Namespace, addr.Type, version, platform)
}

func install(ctx context.Context, cli string, addr Address, version, cacheDir string) (Plugin, error) {
	workspace, err := stagingDir(cacheDir)
	if err != nil {
		return Plugin{}, err
	}
	defer os.RemoveAll(workspace)

	// The user's environment holds their proxy, registry tokens and CLI
	// configuration. No plugin runs here to see it.
	env := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	env["TF_DATA_DIR"] = filepath.Join(workspace, "data")
	// Source leaves out a public host, so each CLI asks its own registry.
	if _, err := initWorkspace(ctx, cli, workspace, addr.Source(), version, tfexec.CleanEnv(env)); err != nil {
		return Plugin{}, err
	}
	plugin, err := findInMirror(filepath.Join(workspace, "data", "providers"), addr, version, cacheDir)
	if err != nil {
		return Plugin{}, err
	}
	// The CLI links to its own plugin cache, if it has one. Copy what the link
	// leads to, so that ours outlives it.
	dir := filepath.Dir(plugin.Executable)
	if info, err := os.Lstat(dir); err == nil && info.Mode()&os.ModeSymlink != 0 {
		copied := filepath.Join(workspace, "copy")
		if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
			return Plugin{}, err
		}
		dir = copied
	}
	plugin.Executable, err = publish(dir, cachedRelease(cacheDir, addr, plugin.Version), addr)
	return plugin, err
}

// stagingDir makes a private folder on the cache's file system.
func stagingDir(cacheDir string) (string, error) {
	if err := os.MkdirAll(cacheDir, 0o750); err != nil {
		return "", err
	}
	return os.MkdirTemp(cacheDir, ".staging-")
}

// publish moves a complete release into the cache in one step, and returns its
// executable. Losing a race to another process is as good as winning it.
func publish(from, to string, addr Address) (string, error) {
	if err := os.MkdirAll(filepath.Dir(to), 0o750); err != nil {
		return "", err
	}
	renameErr := os.Rename(from, to)
	if executable := executableIn(to, addr); executable != "" {
		return executable, nil
	}
	return "", errors.Join(fmt.Errorf("%s holds no %s; remove that folder", to, pluginName(addr)), renameErr)
}
