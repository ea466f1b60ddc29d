//go:build aws

package aws

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	poll         = 2 * time.Second
	externalName = "crossplane.io/external-name"

	trustPolicy = `'{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"},"Action":"sts:AssumeRole"}]}'`
	readPolicy  = `'{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}'`
)

// space is a namespace that one test owns. Its resources go with the test, so that
// their polls do not slow the others.
type space struct {
	t       *testing.T
	name    string
	objects []*testbed.Object
}

func newSpace(t *testing.T) *space {
	s := &space{t: t, name: cluster.Namespace(t, "aws")}
	t.Cleanup(func() {
		if !t.Failed() {
			s.deleteAll()
		}
	})
	return s
}

// apply takes a kind of the shipped provider as SERVICE/KIND, or one of the bare
// provider by itself, and the entries of the spec as YAML.
func (s *space) apply(kind, name string, spec ...string) *testbed.Object {
	s.t.Helper()
	return s.applyWith(kind, "name: "+name, spec)
}

// adopt is like apply, for an object with an external name.
func (s *space) adopt(kind, name, external string, spec ...string) *testbed.Object {
	s.t.Helper()
	return s.applyWith(kind, fmt.Sprintf("name: %s, annotations: {%s: %q}", name, externalName, external), spec)
}

func (s *space) applyWith(kind, metadata string, spec []string) *testbed.Object {
	s.t.Helper()
	group := "bare"
	if prefix, rest, shipped := strings.Cut(kind, "/"); shipped {
		group, kind = prefix+".aws", rest
	}
	object := cluster.Apply(s.t, s.name, fmt.Sprintf(
		"apiVersion: %s.m.jetway.io/v1alpha1\nkind: %s\nmetadata: {%s}\nspec: {%s}", group, kind, metadata, strings.Join(spec, ", ")))
	s.objects = append(s.objects, object)
	return object
}

func (s *space) secret(name, value string) {
	s.t.Helper()
	cluster.Apply(s.t, s.name, fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\nstringData: {value: %s}", name, value))
}

func (s *space) deleteAll() {
	s.t.Helper()
	for _, object := range s.objects {
		object.Delete()
	}
	for _, object := range s.objects {
		object.AwaitGone()
	}
	s.objects = nil
}

func id(o *testbed.Object) string {
	return o.Field("status.atProvider.id")
}

func equal(what, got, want string) error {
	if got != want {
		return fmt.Errorf("%s is %q, want %q", what, got, want)
	}
	return nil
}

func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if err := equal(what, got, want); err != nil {
		t.Error(err)
	}
}

// This test restarts the provider that all share, so it does not run in parallel.
func TestAVPCSurvivesAKill(t *testing.T) {
	s := newSpace(t)
	vpcs := map[string]*testbed.Object{
		"10.1.0.0/16": s.apply("ec2/VPC", "all-policies", "forProvider: {cidrBlock: 10.1.0.0/16}"),
		"10.2.0.0/16": s.apply("ec2/VPC", "no-late-initialize", "forProvider: {cidrBlock: 10.2.0.0/16}",
			"managementPolicies: [Observe, Create, Update, Delete]"),
	}
	ids := map[string]string{}
	for cidr, vpc := range vpcs {
		ids[cidr] = id(vpc.AwaitReady())
	}

	provider.Kill()
	provider.Start()

	for cidr, vpc := range vpcs {
		// A change shows that the new process has taken the resource over.
		vpc.Patch("spec: {forProvider: {tags: {life: second}}}")
		vpc.AwaitReady()
		expect(t, "the list of VPCs", ec2.vpcs(t, cidr), ids[cidr])
		expect(t, "the tag", ec2.query(t, "DescribeVpcs", "VpcId.1="+ids[cidr]).text("value"), "second")
		expect(t, "the external name", vpc.Annotation(externalName), ids[cidr])
	}
}

func TestAnEmptyListMeansNone(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	closed := s.apply("ec2/SecurityGroup", "closed", "forProvider: {name: closed, ingress: []}")
	unset := s.apply("ec2/SecurityGroup", "unset", "forProvider: {name: unset}")
	ports := func(group *testbed.Object) string {
		return ec2.query(t, "DescribeSecurityGroups", "GroupId.1="+id(group)).text("fromPort")
	}
	for _, group := range []*testbed.Object{closed, unset} {
		ec2.query(t, "AuthorizeSecurityGroupIngress", "GroupId="+id(group.AwaitReady()), "IpPermissions.1.IpProtocol=tcp",
			"IpPermissions.1.FromPort=22", "IpPermissions.1.ToPort=22", "IpPermissions.1.IpRanges.1.CidrIp=10.0.0.0/8")
	}

	closed.Eventually("the rule is removed", func() error { return equal("the list of ports", ports(closed), "") })
	expect(t, "the spec", closed.Field("spec.forProvider.ingress"), "[]")

	// An unset field follows the outside world.
	unset.AwaitField("status.atProvider.ingress[0].fromPort", "22")
	testbed.Consistently(t, 3*poll, "the rule stays", func() error { return equal("the list of ports", ports(unset), "22") })
}

func TestTheExternalNameIsStable(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply("iam/Role", "stable", "forProvider: {assumeRolePolicy: "+trustPolicy+"}")
	s.apply("iam/User", "stable", "forProvider: {}")
	policy := s.apply("iam/Policy", "stable", "forProvider: {name: stable, policy: "+readPolicy+"}")
	// jetway.yaml gives an import ID to the second, and has no rule for the first.
	byID := s.apply("iam/RolePolicyAttachment", "stable", "forProvider: {roleRef: {name: stable}, policyArnRef: {name: stable}}")
	byTemplate := s.apply("iam/UserPolicyAttachment", "stable", "forProvider: {userRef: {name: stable}, policyArnRef: {name: stable}}")

	arn := policy.AwaitReady().Field("status.atProvider.arn")
	expect(t, "the external name", byID.AwaitReady().Annotation(externalName), id(byID))
	expect(t, "the external name", byTemplate.AwaitReady().Annotation(externalName), "stable/"+arn)
	expect(t, "the role's policy", iam.query(t, "ListAttachedRolePolicies", "RoleName=stable").text("PolicyArn"), arn)
	expect(t, "the user's policy", iam.query(t, "ListAttachedUserPolicies", "UserName=stable").text("PolicyArn"), arn)

	names := func() string { return byID.Annotation(externalName) + " " + byTemplate.Annotation(externalName) }
	first := names()
	testbed.Consistently(t, 10*poll, "the names stay", func() error { return equal("the pair", names(), first) })
}

// Each of these has a computed argument that conflicts with the one that is set.
func TestTheSpecIsNeverWritten(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply("ec2/VPC", "main", "forProvider: {cidrBlock: 10.3.0.0/16}")
	subnet := s.apply("ec2/Subnet", "zoned", "forProvider: {vpcIdRef: {name: main}, cidrBlock: 10.3.1.0/24, availabilityZone: us-east-1b}")
	policy := s.apply("iam/Policy", "prefixed", "forProvider: {namePrefix: prefixed-, policy: "+readPolicy+"}")

	zoneID := ec2.query(t, "DescribeSubnets", "SubnetId.1="+id(subnet.AwaitReady())).text("availabilityZoneId")
	expect(t, "the zone's ID", subnet.Field("status.atProvider.availabilityZoneId"), zoneID)
	name := iam.query(t, "GetPolicy", "PolicyArn="+id(policy.AwaitReady())).text("PolicyName")
	expect(t, "the policy's name", policy.Field("status.atProvider.name"), name)

	for _, object := range []*testbed.Object{subnet, policy} {
		testbed.Consistently(t, 3*poll, "the first generation stays in sync", func() error {
			return equal("generation and Synced", fmt.Sprint(object.Get().GetGeneration(), " ", object.Condition("Synced").Status), "1 True")
		})
	}
}

func TestAWriteOnlyValueIsSentAndNeverStored(t *testing.T) {
	t.Parallel()
	const first, second = "first-planted-value", "second-planted-value"
	s := newSpace(t)
	if _, err := cluster.TryApply(t, s.name, `
apiVersion: ssm.aws.m.jetway.io/v1alpha1
kind: Parameter
metadata: {name: plain}
spec: {forProvider: {type: SecureString, valueWo: plain}}`); err == nil || !strings.Contains(err.Error(), "valueWo") {
		t.Errorf("a write-only value in the spec gave %v, want a refusal", err)
	}

	s.secret("token", first)
	parameter := s.apply("ssm/Parameter", "token",
		"forProvider: {type: SecureString, valueWoSecretRef: {name: token, key: value}}", "writeConnectionSecretToRef: {name: out}")
	holds := func(value string) error {
		if got := ssm.call(t, "AmazonSSM.GetParameter", `{"Name":"token","WithDecryption":true}`); !got.has(value) {
			return fmt.Errorf("the parameter is %s, want the value %s", got, value)
		}
		return nil
	}
	parameter.AwaitReady()
	if err := holds(first); err != nil {
		t.Fatal(err)
	}
	s.secret("token", second)
	parameter.Eventually("the new value arrives", func() error { return holds(second) })
	parameter.AwaitReady()

	states := storedStates(t)
	if !strings.Contains(states, "parameter/token") {
		t.Fatal("the parameter's state was not found, so it cannot be searched")
	}
	for place, text := range map[string]string{
		"the object or its events": parameter.Describe(),
		"the connection Secret":    fmt.Sprint(cluster.Secret(t, s.name, "out")),
		"the log":                  provider.Log(),
		"the state":                states,
	} {
		if strings.Contains(text, first) || strings.Contains(text, second) {
			t.Errorf("the write-only value is in %s", place)
		}
	}
}

// storedStates returns the content of all state Secrets, decompressed.
func storedStates(t *testing.T) string {
	t.Helper()
	var secrets corev1.SecretList
	if err := cluster.Client.List(t.Context(), &secrets, client.HasLabels{"jetway.io/state"}); err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for _, secret := range secrets.Items {
		for _, data := range secret.Data {
			all.Write(data)
			if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
				if _, err := io.Copy(&all, unzipped); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	return all.String()
}

func TestTwoRegionsStayApart(t *testing.T) {
	t.Parallel()
	const cidr = "10.4.0.0/16"
	s := newSpace(t)
	cluster.Apply(t, "", moto.ProviderConfig("other", otherRegion))
	vpcs := map[string]*testbed.Object{
		homeRegion: s.apply("ec2/VPC", "home", "forProvider: {cidrBlock: "+cidr+"}"),
		otherRegion: s.apply("ec2/VPC", "other", "forProvider: {cidrBlock: "+cidr+"}",
			"providerConfigRef: {kind: ClusterProviderConfig, name: other}"),
	}
	// Both change every second, from before they exist.
	for round := range 20 {
		for _, vpc := range vpcs {
			vpc.Patch(`spec: {forProvider: {tags: {round: "%d"}}}`, round)
		}
		time.Sleep(time.Second)
	}
	for region, vpc := range vpcs {
		regional, vpcID := service{"ec2", region}, id(vpc.AwaitReady())
		expect(t, "the list of VPCs in "+region, regional.vpcs(t, cidr), vpcID)
		expect(t, "the tag in "+region, regional.query(t, "DescribeVpcs", "VpcId.1="+vpcID).text("value"), "19")
	}
}

func TestALookupFindsAVPCForASubnet(t *testing.T) {
	t.Parallel()
	const cidr = "10.5.0.0/16"
	s := newSpace(t)
	vpcID := ec2.query(t, "CreateVpc", "CidrBlock="+cidr).text("vpcId")
	tag := func(key, value string) {
		ec2.query(t, "CreateTags", "ResourceId.1="+vpcID, "Tag.1.Key="+key, "Tag.1.Value="+value)
	}
	tag("team", "network")

	lookup := s.apply("ec2/VPCLookup", "shared", "forProvider: {filter: [{name: 'tag:team', values: [network]}]}")
	subnet := s.apply("ec2/Subnet", "guest", "forProvider: {vpcIdRef: {kind: VPCLookup, name: shared}, cidrBlock: 10.5.1.0/24}")
	expect(t, "the subnet's VPC", ec2.query(t, "DescribeSubnets", "SubnetId.1="+id(subnet.AwaitReady())).text("vpcId"), vpcID)

	tag("owner", "platform")
	lookup.AwaitField("status.atProvider.tags[owner]", "platform")

	s.deleteAll()
	expect(t, "the list of VPCs once the Lookup is gone", ec2.vpcs(t, cidr), vpcID)
}

func TestAConfigWithoutARegionSaysSo(t *testing.T) {
	t.Parallel()
	config := cluster.Apply(t, "", moto.ProviderConfig("no-region", `""`))
	if message := config.Await("Accepted=False/ProviderConfigInvalid", "Ready=False").Message; !strings.Contains(strings.ToLower(message), "region") {
		t.Errorf("the config says %q", message)
	}
	config.Delete()
	config.AwaitGone()
}
