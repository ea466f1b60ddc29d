//go:build aws

package aws

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	mappedSettings = `apiVersion: jetway.io/v1alpha1
kind: Provider
name: mapped
terraform: {source: hashicorp/aws, version: 6.46.0}
api: {grouping: Flat, conventions: Upjet}
include: [aws_iam_user, aws_vpc]
dataSources: {exclude: ["*"]}
provider: {credentials: AWS}
resources:
  aws_iam_user: {externalName: {field: name}}
`
	// mappedLock has published a region for a type that takes none, as Upjet did for all of AWS 5.
	mappedLock = `format 1
terraform hashicorp/aws 6.46.0
api group=mapped.jetway.io conventions=Upjet scope=Namespaced grouping=Flat
managed aws_iam_user kind=User plural=users singular=user versions=v1alpha1 nameField=name
  region region string ignored removed
`
	mappedVersion = "mapped.m.jetway.io/v1alpha1"
)

func generateMapped(t *testing.T) testbed.Project {
	dir, mirror := filepath.Join("_build", "providers", "mapped"), testbed.PluginDir(t, "hashicorp/aws")
	check.Must(t, os.RemoveAll(testbed.Root(dir)))
	check.Must(t, os.MkdirAll(testbed.Root(dir), 0o755))
	for name, text := range map[string]string{"jetway.yaml": mappedSettings, "jetway.lock": mappedLock} {
		check.Must(t, os.WriteFile(testbed.Root(dir, name), []byte(text), 0o644))
	}
	testbed.Run(t, testbed.Root(), testbed.Build(t, "./cmd/jetway"), "init", dir, "--plugin-dir="+mirror, "--terraform-binary="+testbed.Program(t, "tofu"))
	return testbed.BuildProject(t, dir)
}

// A signatures is an endpoint that leads to moto, and notes the key, region and service of each request.
type signatures struct {
	url  string
	mu   sync.Mutex
	seen []string
}

var credentialScope = regexp.MustCompile(`Credential=([^/]+)/\d+/([^/]+)/([^/]+)/`)

func newSignatures(t *testing.T) *signatures {
	s, forward := &signatures{}, newTap(t, moto)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if scope := credentialScope.FindStringSubmatch(r.Header.Get("Authorization")); scope != nil {
			s.mu.Lock()
			s.seen = append(s.seen, strings.Join(scope[1:], " "))
			s.mu.Unlock()
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *signatures) all() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(s.seen))), "\n")
}

// vpcsOf is vpcs in another account than moto's usual one.
func (s service) vpcsOf(t testbed.T, account, cidr string) string {
	t.Helper()
	return s.send(t, http.MethodPost, "/", "Action=DescribeVpcs&Filter.1.Name=cidr-block&Filter.1.Value.1="+cidr,
		http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "X-Moto-Account-Id": {account}}).text("vpcId")
}

// Each config here has plugins of its own, which are large, so one scenario runs at a time.
func TestUpjetProviderConfigs(t *testing.T) {
	options := cluster.Install(t, generateMapped(t))
	token := filepath.Join(t.TempDir(), "token")
	check.Must(t, os.WriteFile(token, []byte("the-token-of-the-pod"), 0o600))
	// IRSA exchanges its token where the pod's environment says, whatever the config's endpoint.
	options.Env = []string{
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL_STS=" + moto.URL,
		"AWS_WEB_IDENTITY_TOKEN_FILE=" + token, "AWS_ROLE_ARN=arn:aws:iam::444444444444:role/pod",
	}
	process := cluster.StartProvider(t, options)

	const (
		secretKey = "planted-secret-access-key"
		fromINI   = "credentials: {source: Secret, secretRef: {namespace: crossplane-system, name: login, key: value}}, "
	)
	// setUp gives a namespace its config.
	setUp := func(t *testing.T, kind, spec string) (s *space, endpoint *signatures, apply func(kind, name, forProvider string) *testbed.Object) {
		endpoint = newSignatures(t)
		s = newSpace(t)
		s.secret("login", `"[default]\naws_access_key_id = AKIAFROMTHEINIFILE00\naws_secret_access_key = `+secretKey+`\n"`)
		s.secret("token", "the-token-of-a-tenant")
		cluster.Apply(t, s.name, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s skip_metadata_api_check: true, endpoint: {url: {type: Static, static: %q}, services: [ec2, iam]}}}",
			mappedVersion, kind, s.name, spec, endpoint.url))
		return s, endpoint, func(resource, name, forProvider string) *testbed.Object {
			o := cluster.Apply(t, s.name, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {providerConfigRef: {kind: %s, name: %s}, forProvider: {%s}}}",
				mappedVersion, resource, name, kind, s.name, forProvider))
			s.objects = append(s.objects, o)
			return o
		}
	}

	t.Run("an INI Secret, listed services, and a region on each resource alone", func(t *testing.T) {
		s, endpoint, apply := setUp(t, "ProviderConfig", fromINI)
		const cidr = "10.71.0.0/16"
		vpcs := map[string]*testbed.Object{}
		for _, region := range []string{otherRegion, "ap-southeast-2", "cn-north-1"} {
			vpcs[region] = apply("VPC", region, "cidrBlock: "+cidr+", region: "+region)
		}
		user := apply("User", "mapped-user", "region: us-gov-east-1")
		s.awaitAll()
		for region, vpc := range vpcs {
			expect(t, "the VPC in "+region, ec2.in(region).vpcs(t, cidr), id(vpc))
		}
		expect(t, "the VPCs in the plugin's own region", ec2.vpcs(t, cidr), "")
		contains(t, vpcs["cn-north-1"].Field("status.atProvider.arn"), "arn:aws-cn:")
		contains(t, iam.in("us-gov-west-1").query(t, "GetUser", "UserName=mapped-user"), "arn:aws-us-gov:")
		contains(t, endpoint.all(), "AKIAFROMTHEINIFILE00 eu-west-1 ec2", "AKIAFROMTHEINIFILE00 cn-northwest-1 sts", "AKIAFROMTHEINIFILE00 us-gov-east-1 sts")
		lacks(t, endpoint.all(), "eu-west-1 sts")
		expect(t, "what is said to be ignored", user.Condition("Accepted").Message, "")

		s.deleteAll()
		for region := range vpcs {
			expect(t, "the VPCs left in "+region, ec2.in(region).vpcs(t, cidr), "")
		}
	})

	for name, c := range map[string]struct{ kind, spec, account string }{
		"a chain of roles": {
			"ProviderConfig",
			fromINI + "assumeRoleChain: [{roleARN: 'arn:aws:iam::111111111111:role/first'}, {roleARN: 'arn:aws:iam::222222222222:role/second', externalID: shared}], ",
			"222222222222",
		},
		"a web identity from a Secret": {
			"ProviderConfig",
			`credentials: {source: WebIdentity, webIdentity: {roleARN: 'arn:aws:iam::333333333333:role/web',
				tokenConfig: {source: Secret, secretRef: {namespace: any, name: token, key: value}}}}, `,
			"333333333333",
		},
		"IRSA": {"ClusterProviderConfig", "credentials: {source: IRSA}, ", "444444444444"},
	} {
		t.Run(name+" leads to its account", func(t *testing.T) {
			const cidr = "10.72.0.0/16"
			_, _, apply := setUp(t, c.kind, c.spec)
			vpc := apply("VPC", "main", "cidrBlock: "+cidr+", region: "+otherRegion).AwaitReady()
			expect(t, "the VPC of that account", ec2.in(otherRegion).vpcsOf(t, c.account, cidr), id(vpc))
			expect(t, "the VPCs of the usual account", ec2.in(otherRegion).vpcs(t, cidr), "")
		})
	}

	for name, spec := range map[string]string{"IRSA": "credentials: {source: IRSA}, ", "no credentials": "credentials: {source: None}, "} {
		t.Run("a tenant with "+name+" is refused", func(t *testing.T) {
			_, endpoint, apply := setUp(t, "ProviderConfig", spec)
			contains(t, apply("VPC", "main", "region: "+otherRegion).Await("Accepted=False/NotPermitted").Message, "--namespaced-pod-identity")
			expect(t, "the calls", endpoint.all(), "")
		})
	}
	lacks(t, process.Log(), secretKey)
}
