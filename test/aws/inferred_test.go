//go:build aws

package aws

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// plain is a jetway.yaml without a single rule.
const plain = `apiVersion: jetway.io/v1alpha1
kind: Provider
name: plain
terraform: {source: hashicorp/aws, version: 6.46.0}
api: {grouping: Flat}
include: [aws_vpc, aws_subnet, aws_security_group, aws_db_subnet_group, aws_iam_role, aws_iam_policy, aws_iam_role_policy_attachment,
  aws_cloudwatch_event_rule, aws_cloudwatch_log_group, aws_kms_key, aws_sqs_queue, aws_sqs_queue_policy,
  aws_s3_bucket, aws_s3_bucket_notification]
`

// Other tests expect to be alone in moto with their buckets, so this one does not run in parallel.
func TestAShuffledStackOfInferredReferences(t *testing.T) {
	process := cluster.StartProvider(t, cluster.Install(t, testbed.Generate(t, "plain", testbed.PluginDir(t, "hashicorp/aws"), plain)))
	cluster.Apply(t, "", strings.ReplaceAll(moto.ProviderConfig("default", homeRegion), "aws.m.jetway.io", "plain.m.jetway.io"))
	objects, err := cluster.TryApply(t, cluster.Namespace(t, "plain"), shuffledStack(t))
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]*testbed.Object{}
	for _, o := range objects {
		byName[o.GVK.Kind+" "+o.Name] = o.AwaitReady()
	}
	attribute := func(object, name string) string { return byName[object].Field("status.atProvider." + name) }

	vpc, subnets := attribute("VPC main", "id"), []string{attribute("Subnet a", "id"), attribute("Subnet b", "id")}
	sorted := func(texts []string) string { return strings.Join(slices.Sorted(slices.Values(texts)), ",") }
	inVPC := []string{"Filter.1.Name=vpc-id", "Filter.1.Value.1=" + vpc}
	expect(t, "the VPC's subnets", sorted(ec2.query(t, "DescribeSubnets", inVPC...).all("subnetId")), sorted(subnets))
	expect(t, "the subnet group", sorted(rds.query(t, "DescribeDBSubnetGroups", "DBSubnetGroupName=inferred").all("SubnetIdentifier")), sorted(subnets))
	data := ec2.query(t, "DescribeSecurityGroups", "GroupId.1="+attribute("SecurityGroup data", "id"))
	expect(t, "the group's VPC", data.text("vpcId"), vpc)
	expect(t, "the group and its source", sorted(data.all("groupId")), sorted([]string{attribute("SecurityGroup data", "id"), attribute("SecurityGroup web", "id")}))
	const account = "123456789012"
	expect(t, "the role's policy", iam.query(t, "ListAttachedRolePolicies", "RoleName=inferred-worker").text("PolicyArn"), "arn:aws:iam::"+account+":policy/inferred-read")
	expect(t, "the bucket's queue", s3.get(t, "/inferred-uploads?notification").text("Queue"), "arn:aws:sqs:"+homeRegion+":"+account+":inferred-uploads")
	for want, got := range map[string]reply{
		"arn:aws:iam::" + account + ":role/inferred-worker":                                       events.call(t, "AWSEvents.DescribeRule", `{"Name":"inferred"}`),
		"arn:aws:kms:" + homeRegion + ":" + account + ":key/" + attribute("KMSKey logs", "keyId"): logs.logGroups(t, "inferred"),
		"events.amazonaws.com": sqs.call(t, "AmazonSQS.GetQueueAttributes", `{"QueueUrl":"`+attribute("SQSQueue uploads", "url")+`","AttributeNames":["All"]}`),
	} {
		if !got.has(want) {
			t.Errorf("moto lacks %s: %s", want, got)
		}
	}

	uses := map[*testbed.Object][]*testbed.Object{}
	for _, o := range objects {
		var references []struct{ Kind, Name string }
		if text := o.Field("status.references"); text != "" && json.Unmarshal([]byte(text), &references) != nil {
			t.Fatalf("%s has the references %s", o, text)
		}
		for _, r := range references {
			uses[o] = append(uses[o], byName[r.Kind+" "+r.Name])
		}
	}
	for _, o := range objects {
		o.Delete()
	}
	for _, o := range objects {
		o.AwaitGone()
	}
	expectOrder(t, process.Log(), uses)
	expect(t, "the list of VPCs", ec2.vpcs(t, "10.20.0.0/16"), "")
	for _, left := range []reply{s3.get(t, "/"), sqs.call(t, "AmazonSQS.ListQueues", "{}"), iam.query(t, "ListRoles")} {
		if left.has("inferred") {
			t.Errorf("something is left: %s", left)
		}
	}
}

// Another test expects to be alone in moto with its topic, so this one does not run in parallel.
func TestOneFieldTakesValuesFromSeveralKinds(t *testing.T) {
	const phone = "+15555550100"
	s := newSpace(t)
	from := func(kind, field string) string {
		group, kind, _ := strings.Cut(kind, "/")
		return "valuesFrom: [{toFieldPath: endpoint, resourceRef: {apiVersion: " + group + ".aws.m.jetway.io/v1alpha1, kind: " + kind +
			", name: alerts, fieldPath: status.atProvider." + field + "}}]"
	}
	s.apply("sns/TopicSubscription", "queue", "forProvider: {topicArnRef: {name: alerts}, protocol: sqs}", from("sqs/Queue", "arn"))
	s.apply("sns/TopicSubscription", "phone", "forProvider: {topicArnRef: {name: alerts}, protocol: sms}", from("ssm/Parameter", "insecureValue"))
	s.apply("ssm/Parameter", "alerts", "forProvider: {type: String, insecureValue: '"+phone+"'}")
	queue := s.apply("sqs/Queue", "alerts", "forProvider: {name: alerts}")
	topic := s.apply("sns/Topic", "alerts", "forProvider: {name: alerts}")
	s.awaitAll()

	endpoints := sns.query(t, "ListSubscriptionsByTopic", "TopicArn="+id(topic)).all("Endpoint")
	expect(t, "the endpoints", strings.Join(slices.Sorted(slices.Values(endpoints)), " "), phone+" "+queue.Field("status.atProvider.arn"))
}

func shuffledStack(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/stack.yaml")
	if err != nil {
		t.Fatal(err)
	}
	documents := strings.Split(string(text), "---\n")
	seed := rand.Uint64()
	t.Logf("shuffling with the seed %d", seed)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(documents), func(i, j int) { documents[i], documents[j] = documents[j], documents[i] })
	return strings.Join(documents, "---\n")
}

// expectOrder expects from the provider's log that no deletion had to be tried
// twice, and that each resource went before those that it used.
func expectOrder(t *testing.T, log string, uses map[*testbed.Object][]*testbed.Object) {
	t.Helper()
	lines := strings.Split(log, "\n")
	deleted := func(o *testbed.Object) int {
		return slices.IndexFunc(lines, func(line string) bool {
			return strings.Contains(line, "DeletedExternalResource") && strings.Contains(line, `"`+o.GVK.Kind+" "+o.Namespace+"/"+o.Name+`"`)
		})
	}
	edges := 0
	for user, targets := range uses {
		for _, target := range targets {
			if edges++; deleted(user) < 0 || deleted(user) > deleted(target) {
				t.Errorf("%s was deleted at line %d of the log, and its user %s at line %d", target, deleted(target), user, deleted(user))
			}
		}
	}
	if edges != 14 || strings.Contains(log, "CannotDeleteExternalResource") {
		t.Errorf("there were %d references, want 14 and no failed deletion:\n%s", edges, log)
	}
}
