//go:build aws

package aws

import (
	"testing"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// Each stack is applied users first, and deleted all at once, so its references
// have to bring the order. Together with the scenarios they create every shipped kind.

func (s *space) awaitAll() {
	s.t.Helper()
	for _, object := range s.objects {
		object.AwaitReady()
	}
}

func TestNetworkStack(t *testing.T) {
	t.Parallel()
	const cidr = "10.6.0.0/16"
	s := newSpace(t)
	s.apply("ec2/RouteTableAssociation", "a", "forProvider: {routeTableIdRef: {name: public}, subnetIdRef: {name: a}}")
	s.apply("ec2/Route", "out", "forProvider: {routeTableIdRef: {name: public}, gatewayIdRef: {name: main}, destinationCidrBlock: 0.0.0.0/0}")
	s.apply("ec2/SecurityGroupIngressRule", "https",
		"forProvider: {securityGroupIdRef: {name: web}, ipProtocol: tcp, fromPort: 443, toPort: 443, cidrIpv4: 10.0.0.0/8}")
	s.apply("ec2/SecurityGroupEgressRule", "sql",
		"forProvider: {securityGroupIdRef: {name: web}, ipProtocol: tcp, fromPort: 5432, toPort: 5432, cidrIpv4: 10.0.0.0/8}")
	table := s.apply("ec2/RouteTable", "public", "forProvider: {vpcIdRef: {name: main}}")
	gateway := s.apply("ec2/InternetGateway", "main", "forProvider: {vpcIdRef: {name: main}}")
	group := s.apply("ec2/SecurityGroup", "web", "forProvider: {name: web, vpcIdRef: {name: main}}")
	subnet := s.apply("ec2/Subnet", "a", "forProvider: {vpcIdRef: {name: main}, cidrBlock: 10.6.1.0/24}")
	vpc := s.apply("ec2/VPC", "main", "forProvider: {cidrBlock: "+cidr+"}")
	s.awaitAll()

	routes := ec2.query(t, "DescribeRouteTables", "RouteTableId.1="+id(table))
	expect(t, "the table's VPC", routes.text("vpcId"), id(vpc))
	expect(t, "the table's subnet", routes.text("subnetId"), id(subnet))
	expect(t, "the table's gateways", routes.text("gatewayId"), "local,"+id(gateway))
	rules := ec2.query(t, "DescribeSecurityGroups", "GroupId.1="+id(group))
	if !rules.has("<fromPort>443<") || !rules.has("<fromPort>5432<") {
		t.Errorf("the group lacks a rule: %s", rules)
	}
	s.apply("ec2/SubnetsLookup", "all", "forProvider: {filter: [{name: vpc-id, values: ["+id(vpc)+"]}]}").
		AwaitField("status.atProvider.ids[0]", id(subnet))

	s.deleteAll()
	expect(t, "the list of VPCs", ec2.vpcs(t, cidr), "")
}

func TestDatabaseStack(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.secret("admin", "planted-db-password")
	instance := s.apply("rds/Instance", "shop", `forProvider: {
		engine: postgres, instanceClass: db.t3.micro, allocatedStorage: 10, skipFinalSnapshot: true, applyImmediately: true,
		username: shop, passwordSecretRef: {name: admin, key: value},
		dbSubnetGroupNameRef: {name: private}, parameterGroupNameRef: {name: tuned}}`, "writeConnectionSecretToRef: {name: out}")
	s.apply("rds/ParameterGroup", "tuned", "forProvider: {family: postgres16}")
	s.apply("rds/SubnetGroup", "private", "forProvider: {subnetIdRefs: [{name: a}, {name: b}]}")
	a := s.apply("ec2/Subnet", "a", "forProvider: {vpcIdRef: {name: main}, cidrBlock: 10.7.1.0/24, availabilityZone: us-east-1a}")
	b := s.apply("ec2/Subnet", "b", "forProvider: {vpcIdRef: {name: main}, cidrBlock: 10.7.2.0/24, availabilityZone: us-east-1b}")
	s.apply("ec2/VPC", "main", "forProvider: {cidrBlock: 10.7.0.0/16}")
	for _, object := range s.objects[1:] {
		object.AwaitReady()
	}
	instance.AwaitReady()

	described := rds.query(t, "DescribeDBInstances", "DBInstanceIdentifier=shop")
	expect(t, "the subnet group", described.text("DBSubnetGroupName"), "private")
	expect(t, "the parameter group", described.text("DBParameterGroupName"), "tuned")
	if !described.has(id(a)) || !described.has(id(b)) {
		t.Errorf("the instance lacks a subnet: %s", described)
	}
	expect(t, "the external name", instance.Annotation(externalName), "shop")
	expect(t, "the published password", cluster.Secret(t, s.name, "out")["attribute.password"], "planted-db-password")

	s.deleteAll()
	expect(t, "the list of instances", rds.query(t, "DescribeDBInstances").text("DBInstanceIdentifier"), "")
}

func TestBucketStack(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	const bucket = "bucketRef: {name: reports}"
	s.apply("s3/BucketVersioning", "reports", "forProvider: {"+bucket+", versioningConfiguration: {status: Enabled}}")
	s.apply("s3/BucketPublicAccessBlock", "reports", "forProvider: {"+bucket+", blockPublicAcls: true}")
	s.apply("s3/BucketServerSideEncryptionConfiguration", "reports",
		"forProvider: {"+bucket+", rule: [{applyServerSideEncryptionByDefault: {sseAlgorithm: AES256}}]}")
	s.apply("s3/BucketPolicy", "reports", "forProvider: {"+bucket+`, policy: '{"Version":"2012-10-17","Statement":[
		{"Effect":"Deny","Principal":"*","Action":"s3:PutObjectAcl","Resource":"arn:aws:s3:::reports/*"}]}'}`)
	reports := s.apply("s3/Bucket", "reports", "forProvider: {tags: {team: data}}")
	s.awaitAll()

	expect(t, "versioning", s3.get(t, "/reports?versioning").text("Status"), "Enabled")
	expect(t, "BlockPublicAcls", s3.get(t, "/reports?publicAccessBlock").text("BlockPublicAcls"), "true")
	expect(t, "encryption", s3.get(t, "/reports?encryption").text("SSEAlgorithm"), "AES256")
	if policy := s3.get(t, "/reports?policy"); !policy.has("s3:PutObjectAcl") {
		t.Errorf("the policy is %s", policy)
	}
	// moto drops the tags of a new bucket, so they arrive as a repair.
	reports.AwaitField("status.atProvider.tags[team]", "data")
	expect(t, "the tag", s3.get(t, "/reports?tagging").text("Value"), "data")

	s.deleteAll()
	expect(t, "the list of buckets", s3.get(t, "/").text("Name"), "")
}

func TestMessagingStack(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply("sns/TopicSubscription", "orders", "forProvider: {topicArnRef: {name: orders}, endpointRef: {name: orders}, protocol: sqs}")
	s.apply("sqs/QueuePolicy", "orders", `forProvider: {queueUrlRef: {name: orders}, policy: '{"Version":"2012-10-17","Statement":[
		{"Effect":"Allow","Principal":{"Service":"sns.amazonaws.com"},"Action":"sqs:SendMessage","Resource":"*"}]}'}`)
	topic := s.apply("sns/Topic", "orders", "forProvider: {name: orders}")
	queue := s.apply("sqs/Queue", "orders", "forProvider: {name: orders}", "writeConnectionSecretToRef: {name: queue}").AwaitReady()
	expect(t, "the published URL", cluster.Secret(t, s.name, "queue")["attribute.url"], id(queue))
	s.awaitAll()

	sns.query(t, "Publish", "TopicArn="+id(topic), "Message=one-order")
	if got := sqs.call(t, "AmazonSQS.ReceiveMessage", `{"QueueUrl":"`+id(queue)+`"}`); !got.has("one-order") {
		t.Errorf("the queue gave %s, want the published message", got)
	}

	s.deleteAll()
	if queues := sqs.call(t, "AmazonSQS.ListQueues", "{}"); queues.has("orders") {
		t.Errorf("the queue is still there: %s", queues)
	}
	expect(t, "the list of topics", sns.query(t, "ListTopics").text("TopicArn"), "")
}

func TestIdentityStack(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	key := s.apply("iam/AccessKey", "robot", "forProvider: {userRef: {name: robot}}", "writeConnectionSecretToRef: {name: out}")
	s.apply("iam/RolePolicy", "read", "forProvider: {name: read, roleRef: {name: worker}, policy: "+readPolicy+"}")
	s.apply("iam/User", "robot", "forProvider: {}")
	role := s.apply("iam/Role", "worker", "forProvider: {description: declared, assumeRolePolicy: "+trustPolicy+"}")
	policy := s.apply("iam/Policy", "shared", "forProvider: {name: shared, policy: "+readPolicy+"}")
	s.awaitAll()

	expect(t, "the user's key", iam.query(t, "ListAccessKeys", "UserName=robot").text("AccessKeyId"), id(key))
	expect(t, "the published key ID", cluster.Secret(t, s.name, "out")["attribute.id"], id(key))
	expect(t, "the role's policy", iam.query(t, "ListRolePolicies", "RoleName=worker").text("member"), "read")
	if secret := cluster.Secret(t, s.name, "out")["attribute.secret"]; secret == "" || reply(key.Describe()).has(secret) {
		t.Errorf("the secret key %q must be in the connection Secret, and nowhere else", secret)
	}
	s.apply("iam/PolicyLookup", "shared", "forProvider: {name: shared}").AwaitField("status.atProvider.arn", id(policy))
	s.apply("sts/CallerIdentityLookup", "me", "forProvider: {}").AwaitField("status.atProvider.accountId", "123456789012")

	iam.query(t, "UpdateRole", "RoleName=worker", "Description=drifted")
	testbed.Eventually(t, "the drift is repaired", func() error {
		return equal("the description", iam.query(t, "GetRole", "RoleName="+role.Name).text("Description"), "declared")
	})

	s.deleteAll()
	if users := iam.query(t, "ListUsers"); users.has("<UserName>robot<") {
		t.Errorf("the user is still there: %s", users)
	}
}
