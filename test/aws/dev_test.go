//go:build aws

package aws

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// With all of AWS, `jetway dev` installs only the kinds in use, and others when they are asked for.
func TestDevWithEveryKind(t *testing.T) {
	defer testbed.Lock(t, "dev-aws")()
	dir, jetway := testbed.Root("_build", "providers", "dev-aws"), testbed.Build(t, "./cmd/jetway")
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	const user = "{apiVersion: iam.aws.m.jetway.io/v1alpha1, kind: User, metadata: {name: u}, spec: {forProvider: {name: from-dev}}}"
	if err := os.MkdirAll(filepath.Join(dir, "examples"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"jetway.yaml":        "{apiVersion: jetway.io/v1alpha1, kind: Provider, name: aws, terraform: {source: hashicorp/aws, version: 6.46.0}, api: {grouping: Service}}",
		"examples/user.yaml": user,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	testbed.Run(t, dir, jetway, "init", ".", "--schema", testbed.Root("config", "aws", "schema.json.gz"))

	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	dev := testbed.StartProcess(t, "jetway dev", func() *exec.Cmd {
		cmd := exec.Command(jetway, "dev", dir, "--kubeconfig-out", kubeconfig,
			"--terraform-binary", testbed.Program(t, "tofu"), "--plugin-dir", testbed.PluginDir(t, "hashicorp/aws"))
		cmd.Env = append(cmd.Environ(), "KUBEBUILDER_ASSETS="+filepath.Dir(testbed.Program(t, "kube-apiserver")))
		return cmd
	})
	dev.AwaitLog("Building the provider", 1)
	dev.AwaitLog("Watching jetway.yaml", 1)
	t.Log(dev.Log())
	if !strings.Contains(dev.Log(), "CRDs: 5 new") {
		t.Error("want the CRDs of the two configs, Previews, the example and the suggestion, and no others")
	}

	local := testbed.Connect(t, kubeconfig)
	local.Apply(t, "", moto.ProviderConfig("default", homeRegion))
	objects := []*testbed.Object{local.Apply(t, "default", user), local.Apply(t, "default", strings.Replace(user, "User", "Group", 1))}
	for _, o := range objects {
		o.AwaitReady()
	}
	expect(t, "the group", iam.query(t, "GetGroup", "GroupName=from-dev").text("GroupName"), "from-dev")
	for _, o := range objects {
		o.Delete()
		o.AwaitGone()
	}
	dev.PressCtrlC()
	if err := dev.Wait(); err != nil {
		t.Errorf("%v\n%s", err, dev.Tail())
	}
}
