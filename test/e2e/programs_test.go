package e2e

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// olderCLI returns the pinned OpenTofu, behind a script that calls it 1.10.
func olderCLI(t *testing.T) string {
	cli := filepath.Join(testbed.TempDir(t), "tofu")
	check.Must(t, os.WriteFile(cli, fmt.Appendf(nil, `#!/bin/sh
[ "$1" = version ] && exec echo '{"terraform_version": "1.10.7"}'
exec '%s' "$@"
`, testbed.Program(t, "tofu")), 0o700))
	return cli
}

func TestAnOlderCLIServesOnlyAProviderWithNoWriteOnlyField(t *testing.T) {
	h, cli := lend(t), olderCLI(t)
	for _, name := range []string{sdk, fw} {
		options := h.install(name)
		ctx, cancel := context.WithTimeout(t.Context(), testbed.Patience())
		cmd := exec.CommandContext(ctx, options.Binary, "--kubeconfig="+options.Kubeconfig, "--namespace="+testbed.ProviderNamespace,
			"--metrics-bind-address=0", "--health-probe-bind-address=0", "--terraform-binary="+cli, "--plugin-dir="+options.PluginDir)
		out, err := cmd.CombinedOutput()
		cancel()
		if want := ".key_wo needs OpenTofu 1.11 or Terraform 1.11"; cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), want) {
			t.Errorf("%s: got %v, want exit status 2 and %q in:\n%s", name, err, want, out)
		}
	}

	e := h.start(t, random, "tofu", "--terraform-binary="+cli).env(t)
	e.destroy(e.apply("Pet", "a", "forProvider: {}").AwaitReady())
}

func TestAPluginInASharedFolderIsNotRun(t *testing.T) {
	const name = "terraform-provider-sdk_v1.0.0"
	h, platform := lend(t), runtime.GOOS+"_"+runtime.GOARCH
	options := h.install(sdk)
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	check.Must(t, errors.Join(zipper.AddFS(os.DirFS(filepath.Join(options.PluginDir, "registry.terraform.io/jetway-io/sdk/1.0.0", platform))), zipper.Close()))

	// The plugin's place in a folder whose name anyone can work out is already taken.
	mirror, tmp := testbed.TempDir(t), testbed.TempDir(t)
	taken := filepath.Join(tmp, fmt.Sprintf("jetway-plugins-%d", os.Getuid()))
	for path, content := range map[string][]byte{
		filepath.Join(mirror, "registry.terraform.io/jetway-io/sdk", "terraform-provider-sdk_1.0.0_"+platform+".zip"): archive.Bytes(),
		filepath.Join(taken, "unpacked", fmt.Sprintf("%x", sha256.Sum256(archive.Bytes())), name):                     []byte("#!/bin/sh\nexit 1\n"),
	} {
		check.Must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o755)))
	}
	check.Must(t, os.Chmod(taken, 0o777))

	options.PluginDir, options.Env = mirror, []string{"TMPDIR=" + tmp}
	e := (&deployment{name: sdk, cluster: h.cluster, provider: h.cluster.StartProvider(t, options)}).env(t)
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	plugins := e.provider.Plugins()
	check.Equal(e, "plugin processes", len(plugins), 1)
	for _, plugin := range plugins {
		e.contains(plugin.Args[0], filepath.Join(e.provider.Home, ".cache", "jetway", "plugins"))
	}
	e.destroy(o)
}
