package xpkg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/tf/install"
	"github.com/jetway-io/jetway/internal/tool/controlplane"
	"github.com/jetway-io/jetway/internal/tool/project"
)

// The Go modules that the two CLIs are built from.
const (
	openTofuModule  = "github.com/opentofu/opentofu"
	terraformModule = "github.com/hashicorp/terraform"
)

const getOpenTofu = "download OpenTofu for linux_%s from https://github.com/opentofu/opentofu/releases, " +
	"and name it with --terraform-binary, which may be repeated"

// A target is the checked parts of one platform's image.
type target struct {
	arch   string
	base   *base
	cli    string
	plugin install.Plugin
	// pluginFiles are the plugin's layer.
	pluginFiles []file
}

func (b *builder) gather(ctx context.Context, arch string) (*target, error) {
	t := &target{arch: arch}
	cli, err := b.findOrFetchCLI(ctx, arch)
	if err != nil {
		return nil, err
	}
	if err := b.checkVersion(ctx, cli); err != nil {
		return nil, err
	}
	t.cli = cli.path

	b.step("Finding %s %s for linux/%s", b.config.Terraform.Source, b.config.Terraform.Version, arch)
	if t.plugin, err = b.findPlugin(ctx, arch); err != nil {
		return nil, err
	}
	for _, warning := range t.plugin.Warnings {
		b.warn(warning)
	}
	plugin, err := readProgram(t.plugin.Executable)
	if err != nil {
		return nil, fmt.Errorf("cannot use the plugin: %w", err)
	}
	if plugin.arch != arch {
		return nil, fmt.Errorf("the plugin %s is built for %s; put the build for %s in its place", plugin.path, plugin.arch, t.plugin.Platform)
	}
	if err := b.verify(t.plugin); err != nil {
		return nil, err
	}
	if t.pluginFiles, err = b.pluginFiles(t); err != nil {
		return nil, err
	}

	b.step("Reading the base image for linux/%s", arch)
	if t.base, err = b.openBase(ctx, arch); err != nil {
		return nil, fmt.Errorf("cannot use the base image %s: %w", b.Base, err)
	}
	if err := t.base.canRun(cli, cliPath); err != nil {
		return nil, err
	}
	return t, t.base.canRun(plugin, t.pluginPath())
}

// findOrFetchCLI falls back on OpenTofu's own build, unless the user has named the CLIs.
func (b *builder) findOrFetchCLI(ctx context.Context, arch string) (*program, error) {
	cli, err := b.findCLI(arch)
	if err == nil || len(b.CLIs) > 0 {
		return cli, err
	}
	b.step("Finding OpenTofu for linux/%s", arch)
	path, fetchErr := controlplane.OpenTofuForLinux(ctx, arch, b.log())
	if fetchErr != nil {
		return nil, errors.Join(fetchErr, err)
	}
	return readProgram(path)
}

func (b *builder) log() io.Writer { return cmp.Or(b.Log, io.Discard) }

// findCLI returns the first of the CLIs that is built for the architecture. It
// runs none of them, so it checks those for other machines just as well.
func (b *builder) findCLI(arch string) (*program, error) {
	names := b.CLIs
	if len(names) == 0 {
		if _, err := exec.LookPath("tofu"); err != nil {
			return nil, fmt.Errorf("the image needs OpenTofu, and tofu is not on PATH; "+getOpenTofu, arch)
		}
		names = []string{"tofu"}
	}
	var others []string
	var alternative string
	for _, name := range names {
		path, err := install.FindCLI(name)
		if err != nil {
			return nil, err
		}
		cli, err := readProgram(path)
		if errors.Is(err, errNotLinux) {
			others = append(others, err.Error())
			continue
		} else if err != nil {
			return nil, err
		}
		switch module, err := cli.module(); {
		case err != nil:
			return nil, err
		case module.Path == terraformModule:
			return nil, fmt.Errorf("%s is Terraform, whose licence restricts shipping it; "+getOpenTofu, path, arch)
		case module.Path != openTofuModule:
			return nil, fmt.Errorf("%s is not OpenTofu itself, though it may be a launcher for it; "+getOpenTofu, path, arch)
		case cli.arch == arch:
			return cli, nil
		}
		others = append(others, path+" is built for "+cli.arch)
		// On an arm64 laptop, the default is often not what the cluster runs.
		if len(b.Platforms) == 0 && slices.Contains(architectures, cli.arch) {
			alternative = "\nIf your cluster runs " + cli.arch + ", add --platform linux/" + cli.arch + " instead"
		}
	}
	return nil, fmt.Errorf("%s; "+getOpenTofu+"%s", strings.Join(others, ", and "), arch, alternative)
}

func (b *builder) findPlugin(ctx context.Context, arch string) (install.Plugin, error) {
	address, err := install.ParseAddress(b.config.Terraform.Source)
	if err != nil {
		return install.Plugin{}, err
	}
	var installer string
	if b.PluginDir == "" {
		if installer, err = b.installer(ctx); err != nil {
			return install.Plugin{}, fmt.Errorf("to download the plugin takes a tofu that runs on this machine; "+
				"put one on PATH, or name a filesystem mirror with --plugin-dir: %w", err)
		}
	}
	return install.ResolvePluginFor(ctx, installer, address, b.config.Terraform.Version, "linux_"+arch, b.PluginDir, filepath.Join(b.work, "plugins"))
}

// installer returns a CLI that runs on this machine.
func (b *builder) installer(ctx context.Context) (string, error) {
	if cli, err := b.findCLI(runtime.GOARCH); err == nil && runtime.GOOS == "linux" {
		return cli.path, nil
	}
	return project.CLI(ctx, "", b.log())
}

// verify holds the plugin to its checksum, or pins it if it has none yet.
func (b *builder) verify(plugin install.Plugin) error {
	checksum, err := plugin.Checksum()
	if err != nil {
		return err
	}
	switch pinned, ok := b.checksums[plugin.Platform]; {
	case pinned == checksum:
		return nil
	case ok && !b.Repin:
		return fmt.Errorf("the plugin does not match its checksum in %s\n  plugin: %s\n  pinned: %s\n  found:  %s\n"+
			"Registries and distributions each have their own build of a release. Take it from where it was pinned, "+
			"or, if you trust this one, run again with --repin", config.LockName, plugin.Executable, pinned, checksum)
	}
	b.checksums[plugin.Platform] = checksum
	b.result.Notes = append(b.result.Notes, fmt.Sprintf("Pinned the plugin for %s in %s. Commit that file.", plugin.Platform, config.LockName))
	return nil
}

// compile builds the provider, with no C library, and with no trace of this
// machine's folders or of the state of the checkout.
func (b *builder) compile(ctx context.Context, arch string) (string, error) {
	b.step("Compiling the provider for linux/%s", arch)
	binary, err := filepath.Abs(filepath.Join(b.work, "provider-"+arch))
	if err != nil {
		return "", err
	}
	flags, err := goFlags(ctx)
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-buildmode=exe", "-ldflags=-s -w -buildid=", "-o", binary, "./cmd/provider")
	cmd.Dir = b.config.Output
	cmd.Env = append(os.Environ(), "GOFLAGS="+flags, "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch, "GOAMD64=v1", "GOARM64=v8.0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot compile %s: %w\n%s", filepath.Join(b.config.Output, "cmd", "provider"), err, strings.TrimSpace(string(out)))
	}
	return binary, nil
}

// keptGoFlag matches the flags that choose a build's source, or leave no trace in it.
var keptGoFlag = regexp.MustCompile(`^--?((tags|modfile|overlay|p)=.*|mod=(vendor|readonly)|modcacherw)$`)

// goFlags returns the GOFLAGS of a release. The user's own may be for debugging,
// as -cover and -gcflags are, or let the build edit go.mod.
func goFlags(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, "go", "env", "GOFLAGS").Output()
	if err != nil {
		return "", fmt.Errorf("cannot run Go, which compiles the provider: %w", err)
	}
	kept := slices.DeleteFunc(strings.Fields(string(out)), func(flag string) bool { return !keptGoFlag.MatchString(flag) })
	// It is never empty, or Go would fall back on what `go env -w` stored.
	return strings.Join(append(kept, "-trimpath"), " "), nil
}
