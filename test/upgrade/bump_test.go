package upgrade

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const bumpConfig = `apiVersion: jetway.io/v1alpha1
kind: Provider
terraform: {source: jetway-io/bump, version: 1.0.0}
api: {grouping: Flat}
`

// mirrorOf files the bump provider's releases. It maps the end of a file's name to a version's folder.
func mirrorOf(t *testing.T, filedAs map[string]string) string {
	mirror, binary := t.TempDir(), testbed.Build(t, "./test/upgrade/bump")
	for suffix, folder := range filedAs {
		testbed.Copy(t, binary, filepath.Join(mirror, "registry.terraform.io", "jetway-io", "bump", folder,
			runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-bump"+suffix))
	}
	return mirror
}

// reconcile waits until the provider that runs now has been through the object.
func reconcile(o *testbed.Object) *testbed.Object {
	token := rand.Text()
	o.Annotate("crossplane.io/reconcile-requested-at", token)
	o.AwaitField("status.lastHandledReconcileAt", token)
	return o
}

// stateVersion returns the resourceVersion of the Secret that holds an object's state.
func stateVersion(t *testing.T, o *testbed.Object) string {
	var secrets corev1.SecretList
	check.Must(t, cluster.Client.List(t.Context(), &secrets, client.InNamespace(testbed.ProviderNamespace)))
	for _, secret := range secrets.Items {
		if id := secret.Annotations["jetway.io/state-id"]; id != "" && id == o.Annotation("jetway.io/state-id") {
			return secret.ResourceVersion
		}
	}
	t.Fatalf("%s has no state", o)
	return ""
}

// One resource lives through an upgrade, a promotion, a downgrade and a second upgrade.
func TestALiveResourceCrossesABump(t *testing.T) {
	mirror, outside := mirrorOf(t, map[string]string{"_v1.0.0": "1.0.0", "_v2.0.0": "2.0.0"}), t.TempDir()
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(outside, name))
		check.Must(t, err)
		return string(content)
	}
	first, dir := testbed.Generate(t, "bump", mirror, bumpConfig), filepath.Join("_build", "providers", "bump")
	contains(t, jetway(t, 0, "crds", "apply", testbed.Root(dir, "package", "crds")), "The API now counts as published")
	rules := "resources: {bump_thing: {version: v1beta1, fields: {label: {name: title}}}}\n"
	check.Must(t, os.WriteFile(testbed.Root(dir, "jetway.yaml"), []byte(bumpConfig+rules), 0o644))
	contains(t, jetway(t, 0, "upgrade", testbed.Root(dir), "--version=2.0.0", "--plugin-dir="+mirror, "--terraform-binary="+testbed.Program(t, "tofu")),
		"API changes: 0 breaking, 6 absorbed")
	second := testbed.BuildProject(t, dir)
	testbed.Run(t, testbed.Root(dir), "go", "build", "./apis/...")

	provider := cluster.StartProvider(t, testbed.ProviderOptions{Binary: first.Binary, PluginDir: mirror})
	swap := func(to testbed.Project) {
		check.Must(t, provider.Terminate())
		jetway(t, 0, "crds", "apply", to.CRDs)
		provider.Options.Binary = to.Binary
		provider.Start()
	}
	ns := cluster.Namespace(t, "bump")
	const manifest = "{apiVersion: bump.m.jetway.io/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}}"
	cluster.Apply(t, "", fmt.Sprintf(manifest, "ClusterProviderConfig", "default", fmt.Sprintf("config: {folder: %q, legacyMode: true}", outside)))
	note := cluster.Apply(t, ns, fmt.Sprintf(manifest, "Note", "b", "forProvider: {name: b}")).AwaitReady()
	thing := cluster.Apply(t, ns, fmt.Sprintf(manifest, "Thing", "a",
		"forProvider: {name: a, title: kept, enabled: true, legacy: old, rule: [{port: 1}], quota: {port: 2}}")).AwaitReady()
	spec := thing.Field("spec")

	swap(second)
	reconcile(note).AwaitReady()
	reconcile(thing).AwaitReady()
	promoted := cluster.Object(t, "bump.m.jetway.io/v1beta1", "Thing", ns, "a")

	t.Run("stored objects keep their shape and data, in both versions", func(t *testing.T) {
		check.Equal(t, "the spec in v1alpha1", thing.Field("spec"), spec)
		check.Equal(t, "the spec in v1beta1", promoted.Field("spec"), spec)
		check.Equal(t, "the conversion", definition(t, "things.bump.m.jetway.io").Field("spec.conversion.strategy"), "None")
	})
	t.Run("state goes through the upgrader, and nothing is recreated", func(t *testing.T) {
		check.Equal(t, "the calls", read("calls"), "create b\ncreate a\n")
		check.Equal(t, "the status", thing.Field("status.atProvider"),
			`{"enabled":true,"id":"things/a","name":"a","quota":{"port":2},"rule":[{"port":1}],"title":"kept"}`)
	})

	contains(t, thing.Condition("Accepted").Message, "ignored", "spec.forProvider.legacy", "spec.config.legacyMode of ClusterProviderConfig")
	thing.Eventually("a warning", func() error {
		if !slices.ContainsFunc(thing.Events(), func(e corev1.Event) bool { return e.Reason == "DeprecatedField" }) {
			return fmt.Errorf("the events are %v", thing.Events())
		}
		return nil
	})
	// The published names and types reach Terraform's new ones.
	promoted.Patch("spec: {forProvider: {title: changed, enabled: false, legacy: null, color: red}}")
	promoted.AwaitField("status.atProvider.color", "red")
	check.Equal(t, "the thing", read("a.json"), `{"color":"red","enabled":"false","label":"changed","name":"a","quota":[{"port":2}],"rule":[{"port":1}]}`)
	if message := promoted.AwaitReady().Condition("Accepted").Message; strings.Contains(message, "forProvider") {
		t.Errorf("the field is no longer set, but Accepted says %q", message)
	}

	// A rollback waits until no object uses what the release added.
	contains(t, jetway(t, 1, "crds", "apply", first.CRDs), ns+"/a would lose spec.forProvider.color")
	promoted.Patch("spec: {forProvider: {color: null}}")
	reconcile(promoted).AwaitReady()
	later := cluster.Apply(t, ns, fmt.Sprintf(manifest, "Note", "c", "forProvider: {name: c}")).AwaitReady()
	reconcile(later).AwaitReady()
	check.Equal(t, "the url", note.Field("status.atProvider.url"), "notes/b")
	calls := read("calls")
	swap(first)
	state, laterState := stateVersion(t, thing), stateVersion(t, later)
	contains(t, reconcile(thing).Await("Applied=False/StateUnreadable", "Synced=False").Message, "2.0.0", "1.0.0")
	check.Equal(t, "the version of the state Secret", stateVersion(t, thing), state)
	// With the same schema version, a resource goes on unless it would lose a value for good.
	reconcile(note).Await("Applied=True", "Ready=True")
	contains(t, reconcile(later).Await("Applied=False/StateUnreadable").Message, "2.0.0", "1.0.0", "would drop its values of receipt")
	check.Equal(t, "the version of the later state Secret", stateVersion(t, later), laterState)
	check.Equal(t, "the title in v1beta1", promoted.Field("spec.forProvider.title"), "changed")

	swap(second)
	reconcile(thing).AwaitReady()
	check.Equal(t, "the url", reconcile(note).AwaitReady().Field("status.atProvider.url"), "notes/b")
	check.Equal(t, "the receipt", reconcile(later).AwaitReady().Field("status.atProvider.receipt"), "given once")
	check.Equal(t, "the calls", read("calls"), calls)

	t.Run("another plugin than the pinned one is refused at start", func(t *testing.T) {
		for want, filedAs := range map[string]map[string]string{
			"has no jetway-io/bump 2.0.0":                         {"_v1.0.0": "1.0.0"},
			"is version 1.0.0 by its name, but is filed as 2.0.0": {"_v1.0.0": "2.0.0"},
			// Only its schema gives this one away.
			"is not the jetway-io/bump 2.0.0 that this provider was generated from: its provider block also has legacy_mode": {"": "2.0.0"},
		} {
			cmd := exec.CommandContext(t.Context(), second.Binary, "--kubeconfig="+cluster.Kubeconfig, "--namespace="+testbed.ProviderNamespace,
				"--metrics-bind-address=0", "--health-probe-bind-address=0",
				"--terraform-binary="+testbed.Program(t, "tofu"), "--plugin-dir="+mirrorOf(t, filedAs))
			out, err := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != 2 {
				t.Errorf("got %v, want exit status 2", err)
			}
			contains(t, string(out), want)
		}
	})
}
