//go:build upgrade

package releases

import (
	"crypto/rand"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A deployment runs a provider at an older release, and can move it to the newest.
type deployment struct {
	t        *testing.T
	cluster  *testbed.Cluster
	provider *testbed.Provider
	name, ns string
	objects  []*testbed.Object
}

func (d *deployment) start(version, settings string) {
	project := testbed.Generate(d.t, "older-"+d.name, olderPlugins(),
		fmt.Sprintf("apiVersion: jetway.io/v1alpha1\nkind: Provider\nterraform: {source: hashicorp/%s, version: %s}\n%s", d.name, version, settings))
	// To install the CRDs from the project itself also publishes its API.
	jetway(d.t, 0, "crds", "apply", testbed.Root("_build", "providers", "older-"+d.name), "--kubeconfig="+d.cluster.Kubeconfig)
	d.provider = d.cluster.StartProvider(d.t, testbed.ProviderOptions{Binary: project.Binary, PluginDir: project.PluginDir})
	d.ns = d.cluster.Namespace(d.t, d.name)
}

// add takes a kind as SERVICE/KIND or KIND.
func (d *deployment) add(kind, arguments string) {
	group := d.name + ".m.jetway.io"
	if service, rest, ok := strings.Cut(kind, "/"); ok {
		group, kind = service+"."+group, rest
	}
	d.objects = append(d.objects, d.cluster.Apply(d.t, d.ns, fmt.Sprintf(
		"{apiVersion: %s/v1alpha1, kind: %s, metadata: {name: kept}, spec: {writeConnectionSecretToRef: {name: %s}, forProvider: {%s}}}",
		group, kind, strings.ToLower(kind), arguments)))
}

// settle makes the provider that runs now plan every object, and returns their
// external names, observed values and connection details.
func (d *deployment) settle() map[string]string {
	token := rand.Text()
	for _, o := range d.objects {
		o.AwaitReady().Annotate("crossplane.io/reconcile-requested-at", token)
	}
	values := map[string]string{}
	for _, o := range d.objects {
		o.AwaitField("status.lastHandledReconcileAt", token)
		u := o.AwaitReady().Get()
		values[u.GetKind()+" external name"] = o.Annotation("crossplane.io/external-name")
		observed, _, err := unstructured.NestedMap(u.Object, "status", "atProvider")
		check.Must(d.t, err)
		for name := range observed {
			values[u.GetKind()+" "+name] = o.Field("status.atProvider." + name)
		}
		if secret := d.cluster.Object(d.t, "v1", "Secret", d.ns, strings.ToLower(u.GetKind())); secret.Exists() {
			for key, value := range d.cluster.Secret(d.t, d.ns, strings.ToLower(u.GetKind())) {
				values[u.GetKind()+" secret "+key] = value
			}
		}
	}
	return values
}

// cross upgrades, and demands that every value which was there still is. It returns them.
func (d *deployment) cross(version string) map[string]string {
	t, before := d.t, d.settle()
	dir, mirror := filepath.Join("_build", "providers", "older-"+d.name), testbed.PluginDir(t, "hashicorp/"+d.name)
	r := jetway(t, 0, "upgrade", testbed.Root(dir), "--version="+version, "--schema="+dump(t, mirror, d.name, version))
	project := testbed.BuildProject(t, dir)
	check.Must(t, d.provider.Terminate())
	jetway(t, 0, "crds", "apply", project.CRDs, "--kubeconfig="+d.cluster.Kubeconfig)
	d.provider.Options = testbed.ProviderOptions{Binary: project.Binary, PluginDir: mirror}
	d.provider.Start()

	after := d.settle()
	maps.DeleteFunc(after, func(key, _ string) bool { _, known := before[key]; return !known })
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("values changed (-before +after):\n%s", diff)
	}
	for _, o := range d.objects {
		var changes []string
		for _, event := range o.Events() {
			if strings.HasSuffix(event.Reason, "edExternalResource") && event.Reason != "UpdatedExternalResource" {
				changes = append(changes, fmt.Sprint(event.Reason, event.Count))
			}
		}
		if len(changes) != 1 || changes[0] != "CreatedExternalResource1" {
			t.Errorf("%s has the events %v, want one create", o, changes)
		}
	}
	t.Logf("%s %d objects kept %d values.", r.Changes.Summary(), len(d.objects), len(before))
	check.Must(t, d.provider.Terminate())
	return after
}

func TestLiveResources(t *testing.T) {
	cluster := testbed.StartCluster(t)

	t.Run("random", func(t *testing.T) {
		d := &deployment{t: t, cluster: cluster, name: "random"}
		d.start("3.4.3", "api: {grouping: Flat}\n")
		cluster.Apply(t, "", "{apiVersion: random.m.jetway.io/v1alpha1, kind: ClusterProviderConfig, metadata: {name: default}, spec: {}}")
		d.add("Password", "length: 24")
		d.add("String", "length: 12, special: false")
		d.add("Pet", "keepers: {a: b}")
		d.add("ID", "byteLength: 8")
		d.add("UUID", "")
		d.add("Integer", "min: 1, max: 1000000")
		d.add("Shuffle", "input: [a, b, c, d, e, f]")
		if password := d.cross("3.9.0")["Password secret attribute.result"]; len(password) != 24 {
			t.Errorf("the password has %d characters", len(password))
		}
	})

	t.Run("aws", func(t *testing.T) {
		d, moto := &deployment{t: t, cluster: cluster, name: "aws"}, testbed.StartMoto(t)
		d.start("5.100.0", `include: [aws_vpc, aws_subnet, aws_iam_user, aws_iam_access_key, aws_s3_bucket, aws_ssm_parameter]
dataSources: {include: []}
resources: {aws_vpc: {group: ec2, kind: VPC}, aws_subnet: {group: ec2, kind: Subnet}}
`)
		cluster.Apply(t, "", moto.ProviderConfig("default", "us-east-1"))
		d.add("ec2/VPC", "cidrBlock: 10.7.0.0/16, tags: {team: a}")
		d.add("ec2/Subnet", "cidrBlock: 10.7.1.0/24, vpcIdRef: {name: kept}")
		d.add("iam/User", "name: kept")
		d.add("iam/AccessKey", "userRef: {name: kept}")
		d.add("s3/Bucket", "bucket: kept")
		d.add("ssm/Parameter", "name: kept, type: String, insecureValue: kept")
		// AWS gives the secret only once, so it can have come only from the stored state.
		if values := d.cross("6.46.0"); values["AccessKey secret attribute.secret"] == "" || values["Subnet vpcId"] != values["VPC id"] {
			t.Errorf("the key has no secret, or the subnet is not in the VPC: %v", values)
		}
	})
}
