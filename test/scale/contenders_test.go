//go:build scale

package scale

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/plugin"
)

// release is the commit that changes are compared with. It runs the CLI three times for each.
const release = "410b7702e3d03fd9e82e74036a7216eafdd02788"

// The names of the contenders.
const (
	upjet    = "upjet"
	jetway   = "jetway"
	released = "release"
)

// A contender is a provider, and a kind of it that has a name and the tag team.
type contender struct {
	name string
	subject
	// out is the outside system, unless that is moto.
	out *outside.Server
	// plugin and arguments spell the config and a resource for a [script]. findable is set if a name can be looked for.
	plugin    plugin.Config
	arguments func(name string) tf.Object
	findable  bool
}

const peerConfig = "{apiVersion: jetway.io/v1alpha1, kind: Provider, name: peer, terraform: {source: jetway-io/peer, version: 1.0.0}, api: {grouping: Flat}}"

var (
	peerMirror = sync.OnceValue(func() string { return faults.Mirror(&suite, "peer") })

	peerOnJetway = sync.OnceValue(func() testbed.Project { return testbed.Generate(&suite, "bench", peerMirror(), peerConfig) })

	peerOnUpjet = sync.OnceValue(func() testbed.Project {
		checkout := testbed.Root("_build", "scale", "peer-upjet")
		faults.GenerateUpjet(&suite, peerMirror(), checkout)
		return buildIn(checkout, "./cmd/bench", "package/crds", "peer-upjet", peerMirror())
	})

	peerOnRelease = sync.OnceValue(func() testbed.Project {
		source, tool := testbed.Checkout(&suite, release), testbed.Root("_build", "scale", "bin", "jetway-release")
		testbed.Compile(&suite, source, tool, "./cmd/jetway")
		const dir = "_build/peer"
		check.Must(&suite, os.RemoveAll(filepath.Join(source, dir)))
		check.Must(&suite, os.MkdirAll(filepath.Join(source, dir), 0o755))
		check.Must(&suite, os.WriteFile(filepath.Join(source, dir, "jetway.yaml"), []byte(peerConfig), 0o644))
		testbed.Run(&suite, source, tool, "init", dir, "--plugin-dir="+peerMirror(), "--terraform-binary="+testbed.Program(&suite, "tofu"))
		return buildIn(source, "./"+dir+"/cmd/provider", dir+"/package/crds", "peer-release", peerMirror())
	})

	awsOnRelease = sync.OnceValue(func() testbed.Project {
		return buildIn(testbed.Checkout(&suite, release), "./generated/aws/cmd/provider", "generated/aws/package/crds", "aws-release", testbed.PluginDir(&suite))
	})
)

// buildIn builds a provider in another module.
func buildIn(module, pkg, crds, name, mirror string) testbed.Project {
	p := testbed.Project{Binary: testbed.Root("_build", "scale", "bin", name), CRDs: filepath.Join(module, crds), PluginDir: mirror}
	testbed.Compile(&suite, module, p.Binary, pkg)
	return p
}

// peerKey returns a contender for a small SDKv2 resource, with an outside system of its own.
// That assigns the ID, and returns the secrets only once.
func peerKey(t *testing.T, name string) contender {
	out, endpoint := faults.Serve(t)
	const token = "the-token-of-the-benchmark"
	out.RequireToken(token)
	secret := fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: peer}, stringData: {token: %[1]s, json: '{"token": %[1]q, "endpoint": %[2]q}'}}`, token, endpoint)
	kind := subject{
		project:  map[string]func() testbed.Project{upjet: peerOnUpjet, jetway: peerOnJetway, released: peerOnRelease}[name],
		resource: schema.GroupVersionResource{Group: "peer.m.jetway.io", Version: "v1alpha1", Resource: "keys"}, kind: "Key",
		forProvider: func(name string) string { return "name: " + name + ", value: one, tags: {team: a}" }, publishes: true,
		terraformType: "peer_key",
	}
	apiVersion := "peer.m.jetway.io/v1alpha1"
	spec := fmt.Sprintf("config: {endpoint: %q, tokenSecretRef: {namespace: %s, name: peer, key: token}}", endpoint, testbed.ProviderNamespace)
	if name == upjet {
		kind.resource.Group, apiVersion = "iam.peer.m.example.org", "peer.m.example.org/v1beta1"
		spec = fmt.Sprintf("credentials: {source: Secret, secretRef: {namespace: %s, name: peer, key: json}}", testbed.ProviderNamespace)
	}
	kind.config = func() string {
		return fmt.Sprintf("%s\n---\n{apiVersion: %s, kind: ClusterProviderConfig, metadata: {name: default}, spec: {%s}}", secret, apiVersion, spec)
	}
	return contender{
		name: name, subject: kind, out: out, plugin: pluginConfig(tf.Object{"endpoint": endpoint, "token": token}, nil),
		arguments: func(name string) tf.Object {
			return tf.Object{"name": name, "value": "one", "tags": tf.Object{"team": "a"}}
		},
	}
}

// iamUser returns a contender for aws_iam_user. There is none of Upjet's.
func iamUser(_ *testing.T, name string) contender {
	kind := awsUser
	if kind.publishes = true; name == released {
		kind.project = awsOnRelease
	}
	settings := tf.Object{
		"region": region, "access_key": "testing", "secret_key": "testing", "skip_metadata_api_check": "true", "skip_credentials_validation": true,
	}
	return contender{
		name: name, subject: kind, plugin: pluginConfig(settings, moto().Env()), findable: true,
		arguments: func(name string) tf.Object { return tf.Object{"name": name, "tags": tf.Object{"team": "a"}} },
	}
}
