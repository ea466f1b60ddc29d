package install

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
	Address Address
	Version string
	// Platform is OS_ARCH, such as linux_amd64.
	Platform   string
	Executable string
	// Warnings are doubts about where it came from, for a person to read. Those of
	// a download come only from the call that made it.
	Warnings []string
}

// Checksum returns the digest of the executable, as sha256:HEX.
func (p Plugin) Checksum() (string, error) {
	digest, err := fileDigest(p.Executable)
	return "sha256:" + digest, err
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
// are kept in cacheDir, which several processes may share, and which no other user
// may be able to write. If it is empty, they go to the user's private cache.
func ResolvePlugin(ctx context.Context, cli string, addr Address, version, mirror, cacheDir string) (Plugin, error) {
	return ResolvePluginFor(ctx, cli, addr, version, platform, mirror, cacheDir)
}

// ResolvePluginFor is [ResolvePlugin] for any platform, given as OS_ARCH. For
// another than this machine's, the CLI asks the provider's own registry, and
// nothing is taken from an earlier download.
func ResolvePluginFor(ctx context.Context, cli string, addr Address, version, target, mirror, cacheDir string) (Plugin, error) {
	if mirror != "" {
		return findInMirror(mirror, addr, version, target, cacheAt(cacheDir))
	}
	cacheDir, err := cacheAt(cacheDir)()
	if err != nil {
		return Plugin{}, err
	}
	if target != platform {
		plugin, err := download(ctx, cli, addr, version, target, cacheDir)
		if err != nil {
			return Plugin{}, fmt.Errorf("cannot download %s %s for %s (to work offline, name a filesystem mirror with --plugin-dir): %w",
				addr.Source(), version, target, err)
		}
		return plugin, nil
	}
	if version != "" {
		if executable := executableIn(cachedRelease(cacheDir, addr, version), addr); executable != "" {
			return Plugin{Address: addr, Version: version, Platform: platform, Executable: executable}, nil
		}
	}
	plugin, err := install(ctx, cli, addr, version, cacheDir)
	if err != nil {
		return Plugin{}, fmt.Errorf("cannot install %s (to work offline, name a filesystem mirror with --plugin-dir): %w",
			strings.TrimSpace(addr.Source()+" "+version), err)
	}
	return plugin, nil
}

func download(ctx context.Context, cli string, addr Address, version, target, cacheDir string) (Plugin, error) {
	workspace, err := stagingDir(cacheDir)
	if err != nil {
		return Plugin{}, err
	}
	defer os.RemoveAll(workspace)
	tf, err := newWorkspace(cli, workspace, addr.Source(), version, installEnv(workspace))
	if err != nil {
		return Plugin{}, err
	}
	said, mirror := record(tf), filepath.Join(workspace, "mirror")
	if err := tf.ProvidersMirror(ctx, mirror, tfexec.Platform(target)); err != nil {
		return Plugin{}, err
	}
	// The mirror holds an archive, so the plugin is unpacked into the cache.
	plugin, err := findInMirror(mirror, addr, version, target, cacheAt(cacheDir))
	if err != nil {
		return Plugin{}, err
	}
	plugin.Warnings = said.warnings(plugin)
	return plugin, nil
}

// installEnv is the user's environment, which holds their proxy, registry tokens
// and CLI configuration. No plugin runs here to see it.
func installEnv(workspace string) map[string]string {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	env["TF_DATA_DIR"] = filepath.Join(workspace, "data")
	return tfexec.CleanEnv(env)
}

// cachedRelease keeps a named registry's build apart from whichever a CLI chose.
func cachedRelease(cacheDir string, addr Address, version string) string {
	return filepath.Join(cacheDir, "releases", filepath.FromSlash(addr.Source()), version, platform)
}

func install(ctx context.Context, cli string, addr Address, version, cacheDir string) (Plugin, error) {
	workspace, err := stagingDir(cacheDir)
	if err != nil {
		return Plugin{}, err
	}
	defer os.RemoveAll(workspace)

	tf, err := newWorkspace(cli, workspace, addr.Source(), version, installEnv(workspace))
	if err != nil {
		return Plugin{}, err
	}
	said := record(tf)
	if err := initWorkspace(ctx, tf); err != nil {
		return Plugin{}, err
	}
	plugin, err := findInMirror(filepath.Join(workspace, "data", "providers"), addr, version, platform, cacheAt(cacheDir))
	if err != nil {
		return Plugin{}, err
	}
	plugin.Warnings = said.warnings(plugin)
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
