//go:build aws

package aws

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const applyFailed = "Applied=False/ApplyFailed"

func putParameter(t *testing.T, name, value string) {
	t.Helper()
	ssm.call(t, "AmazonSSM.PutParameter", `{"Name":"`+name+`","Type":"String","Value":"`+value+`"}`)
}

func getParameter(t *testing.T, name string) reply {
	t.Helper()
	return ssm.call(t, "AmazonSSM.GetParameter", `{"Name":"`+name+`"}`)
}

// AWS itself refuses only the log group. The other creates would overwrite.
func guardCreates(t *testing.T) {
	s := newSpace(t)
	logs.createLogGroup(t, "taken")
	putParameter(t, "taken", "theirs")
	events.in(otherRegion).call(t, "AWSEvents.PutRule", `{"Name":"taken","ScheduleExpression":"rate(2 hours)"}`)
	iam.query(t, "CreateRole", "RoleName=taken", "AssumeRolePolicyDocument="+strings.Trim(trustPolicy, "'"))
	iam.query(t, "PutRolePolicy", "RoleName=taken", "PolicyName=taken",
		"PolicyDocument="+strings.ReplaceAll(strings.Trim(readPolicy, "'"), "GetObject", "ListBucket"))

	s.apply("CloudwatchLogGroup", "a", "forProvider: {name: taken, retentionInDays: 7}")
	s.apply("SsmParameter", "a", "forProvider: {name: taken, type: String, insecureValue: ours, overwrite: true}")
	s.apply("CloudwatchEventRule", "a", "forProvider: {name: taken, scheduleExpression: rate(1 hour), "+away+"}")
	s.apply("IAMRolePolicy", "a", "forProvider: {name: taken, role: taken, policy: "+readPolicy+"}")
	for _, o := range s.objects {
		// The external name is what the guard offers, and AWS does not.
		contains(t, o.Await(applyFailed).Message, "already exists", externalName)
	}

	s.deleteAll()
	contains(t, logs.logGroups(t, "taken"), "taken")
	contains(t, getParameter(t, "taken"), "theirs")
	contains(t, events.in(otherRegion).call(t, "AWSEvents.DescribeRule", `{"Name":"taken"}`), "rate(2 hours)")
	contains(t, iam.query(t, "GetRolePolicy", "RoleName=taken", "PolicyName=taken"), "ListBucket")
}

func guardADeniedCreate(t *testing.T, tapped *tap) {
	const name = "unreadable"
	s := newSpace(t)
	putParameter(t, name, "theirs")
	tapped.deny(name)

	o := s.apply("SsmParameter", "a", "forProvider: {name: "+name+", type: String, insecureValue: ours, overwrite: true}")
	contains(t, o.Await(applyFailed).Message, "cannot tell whether", "AccessDeniedException")
	contains(t, getParameter(t, name), "theirs")

	tapped.deny("")
	o.Eventually("the parameter to be seen", func() error {
		if message := o.Condition("Applied").Message; !strings.Contains(message, "already exists") {
			return fmt.Errorf("the message is %q", message)
		}
		return nil
	})
	s.deleteAll()
	contains(t, getParameter(t, name), "theirs")
}

// Both settings have the bucket as their identity. Every bucket has a versioning to import, but not a policy.
func createSettings(t *testing.T) {
	policy := func(bucket, action string) string {
		return `{"Version":"2012-10-17","Statement":[{"Effect":"Deny","Principal":"*","Action":"` + action + `","Resource":"arn:aws:s3:::` + bucket + `/*"}]}`
	}
	s := newSpace(t)
	s.apply("S3Bucket", "new", "forProvider: {bucket: settings-new}")
	s.apply("S3BucketVersioning", "new", "forProvider: {bucketRef: {name: new}, versioningConfiguration: {status: Enabled}}")
	s.apply("S3BucketPolicy", "new", "forProvider: {bucketRef: {name: new}, policy: '"+policy("settings-new", "s3:PutObjectAcl")+"'}")
	s.apply("S3Bucket", "old", "forProvider: {bucket: settings-old}")
	s.awaitAll()
	expect(t, "versioning", s3.get(t, "/settings-new?versioning").text("Status"), "Enabled")
	contains(t, s3.get(t, "/settings-new?policy"), "s3:PutObjectAcl")

	s3.send(t, http.MethodPut, "/settings-old?policy", policy("settings-old", "s3:DeleteObject"), http.Header{})
	late := s.apply("S3BucketPolicy", "old", "forProvider: {bucketRef: {name: old}, policy: '"+policy("settings-old", "s3:PutObjectAcl")+"'}")
	contains(t, late.Await(applyFailed).Message, "already exists")
	contains(t, s3.get(t, "/settings-old?policy"), "s3:DeleteObject")
}

// interruptedCreates kills the provider when AWS has made three resources, and has answered for none.
func interruptedCreates(t *testing.T, process *testbed.Provider, tapped *tap) {
	const cidr = "10.32.0.0/16"
	s, regional := newSpace(t), ec2.in(otherRegion)
	unlike := regional.query(t, "CreateVpc", "CidrBlock=10.33.0.0/16").text("vpcId")
	elsewhere := ec2.query(t, "CreateVpc", "CidrBlock="+cidr).text("vpcId")
	logs.createLogGroup(t, "interrupted")

	tapped.withhold(true)
	defer tapped.withhold(false)
	group := s.apply("CloudwatchLogGroup", "a", "forProvider: {name: interrupted, retentionInDays: 7, "+away+"}")
	topic := s.apply("SNSTopic", "interrupted", "forProvider: {}")
	vpc := s.apply("VPC", "a", "forProvider: {cidrBlock: "+cidr+", "+away+"}")
	vpc.Eventually("the creates to arrive", func() error { return equal("their number", fmt.Sprint(tapped.unanswered()), "3") })
	process.Kill()
	tapped.withhold(false)
	process.Start()

	t.Run("are recovered by identity", func(t *testing.T) {
		contains(t, as(t, group).AwaitReady().Field("status.atProvider.arn"), otherRegion)
		contains(t, logs.in(otherRegion).logGroups(t, "interrupted"), "retentionInDays")
		lacks(t, logs.logGroups(t, "interrupted"), "retentionInDays")
	})
	t.Run("or by name", func(t *testing.T) {
		contains(t, id(as(t, topic).AwaitReady()), ":interrupted")
	})
	t.Run("or name their candidates", func(t *testing.T) {
		vpc, made := as(t, vpc), regional.vpcs(t, cidr)
		message := vpc.Await("Applied=False/CreateOutcomeUnknown").Message
		contains(t, message, made)
		lacks(t, message, unlike, elsewhere)
		vpc.Annotate(externalName, made)
		expect(t, "the adopted VPC", id(vpc.AwaitReady()), made)
	})

	_, writes := tapped.seen()
	creates := slices.DeleteFunc(writes, func(write string) bool { return !strings.Contains(write, "Create") })
	slices.Sort(creates)
	check.Equal(t, "the creates", creates, []string{"POST / CreateTopic", "POST / CreateVpc", "POST / Logs_20140328.CreateLogGroup"})
}

// as returns a handle on the same object that fails a subtest, and not its parent.
func as(t *testing.T, o *testbed.Object) *testbed.Object {
	return cluster.Object(t, o.GVK.GroupVersion().String(), o.GVK.Kind, o.Namespace, o.Name)
}
