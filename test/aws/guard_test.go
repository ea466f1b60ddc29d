//go:build aws

package aws

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	applyFailed = "Applied=False/ApplyFailed"
	retryCreate = "jetway.io/retry-create"
)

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

	specs := map[string]string{
		"CloudwatchLogGroup":  "forProvider: {name: taken, retentionInDays: 7}",
		"SsmParameter":        "forProvider: {name: taken, type: String, insecureValue: ours, overwrite: true}",
		"CloudwatchEventRule": "forProvider: {name: taken, scheduleExpression: rate(1 hour), " + away + "}",
		"IAMRolePolicy":       "forProvider: {name: taken, role: taken, policy: " + readPolicy + "}",
	}
	for kind, spec := range specs {
		s.apply(kind, "creator", spec)
	}
	offered := map[string]string{}
	for _, o := range s.objects {
		offered[o.GVK.Kind] = refusal(t, o, `"(.+)" already exists.*`+externalName)
	}

	s.deleteAll()
	contains(t, logs.logGroups(t, "taken"), "taken")
	contains(t, getParameter(t, "taken"), "theirs")
	contains(t, events.in(otherRegion).call(t, "AWSEvents.DescribeRule", `{"Name":"taken"}`), "rate(2 hours)")
	contains(t, iam.query(t, "GetRolePolicy", "RoleName=taken", "PolicyName=taken"), "ListBucket")

	for kind, spec := range specs {
		s.adopt(kind, "adopter", offered[kind], spec)
	}
	s.awaitAll()
	contains(t, logs.logGroups(t, "taken"), "retentionInDays")
	contains(t, getParameter(t, "taken"), `"ours"`)
	contains(t, events.in(otherRegion).call(t, "AWSEvents.DescribeRule", `{"Name":"taken"}`), "rate(1 hour)")
	contains(t, iam.query(t, "GetRolePolicy", "RoleName=taken", "PolicyName=taken"), "GetObject")
}

// refusal waits for a create to fail, and returns what the pattern's group matches in the message.
func refusal(t *testing.T, o *testbed.Object, pattern string) string {
	t.Helper()
	message := o.Await(applyFailed).Message
	match := regexp.MustCompile(pattern).FindStringSubmatch(message)
	if match == nil {
		t.Fatalf("%s does not match the message of %s: %s", pattern, o, message)
	}
	return match[1]
}

// The plugin's identity for a rule leaves out its bus.
func tellRulesApart(t *testing.T) {
	s := newSpace(t)
	apply := func(bus string) *testbed.Object {
		events.call(t, "AWSEvents.CreateEventBus", `{"Name":"`+bus+`"}`)
		return s.apply("CloudwatchEventRule", bus, `forProvider: {name: common, eventBusName: `+bus+`, eventPattern: '{"source":["ours"]}'}`)
	}
	rules := func(bus string) reply { return events.call(t, "AWSEvents.ListRules", `{"EventBusName":"`+bus+`"}`) }
	apply("first").AwaitReady()
	apply("second").AwaitReady()

	// A look can see only the default bus, so it takes a person to say that this is another rule.
	events.call(t, "AWSEvents.PutRule", `{"Name":"common","ScheduleExpression":"rate(2 hours)"}`)
	third := apply("third")
	third.Annotate(retryCreate, refusal(t, third, `already exists.*eventBusName.*`+retryCreate+`=(\w+)`))
	contains(t, third.AwaitReady().Field("status.atProvider.arn"), "third/common")

	s.deleteAll()
	lacks(t, rules("first")+rules("second")+rules("third"), "common")
	contains(t, rules("default"), "common")
}

func replaceADefaultPolicy(t *testing.T) {
	s := newSpace(t)
	untouched, extended := sns.query(t, "CreateTopic", "Name=untouched").text("TopicArn"), sns.query(t, "CreateTopic", "Name=extended").text("TopicArn")
	sns.query(t, "AddPermission", "TopicArn="+extended, "Label=theirs", "AWSAccountId.member.1=210987654321", "ActionName.member.1=Publish")
	apply := func(name, arn string) *testbed.Object {
		return s.apply("SNSTopicPolicy", name, "forProvider: {arn: '"+arn+`', policy: '{"Version":"2012-10-17","Statement":[
			{"Sid":"ours","Effect":"Allow","Principal":{"Service":"s3.amazonaws.com"},"Action":"sns:Publish","Resource":"*"}]}'}`)
	}
	apply("untouched", untouched).AwaitReady()
	contains(t, sns.query(t, "GetTopicAttributes", "TopicArn="+untouched), "s3.amazonaws.com")
	contains(t, apply("extended", extended).Await(applyFailed).Message, "already exists")

	s.deleteAll()
	contains(t, sns.query(t, "GetTopicAttributes", "TopicArn="+extended), "theirs")
	sns.query(t, "DeleteTopic", "TopicArn="+untouched)
	sns.query(t, "DeleteTopic", "TopicArn="+extended)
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
