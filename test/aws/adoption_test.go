//go:build aws

package aws

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	away        = "region: " + otherRegion
	observeOnly = "managementPolicies: [Observe]"
)

func adoptALogGroup(t *testing.T) {
	const name = "twin"
	s := newSpace(t)
	logs.createLogGroup(t, name)
	logs.in(otherRegion).createLogGroup(t, name)

	group := s.adopt("CloudwatchLogGroup", "a", name, "forProvider: {name: "+name+", retentionInDays: 7, "+away+"}").AwaitReady()
	contains(t, group.Field("status.atProvider.arn"), otherRegion)
	contains(t, logs.in(otherRegion).logGroups(t, name), "retentionInDays")
	lacks(t, logs.logGroups(t, name), "retentionInDays")

	s.deleteAll()
	lacks(t, logs.in(otherRegion).logGroups(t, name), name)
	contains(t, logs.logGroups(t, name), name)
}

func adoptAParameterGroup(t *testing.T) {
	const name = "twin"
	s := newSpace(t)
	for _, region := range []string{homeRegion, otherRegion} {
		rds.in(region).query(t, "CreateDBParameterGroup", "DBParameterGroupName="+name, "DBParameterGroupFamily=postgres16", "Description=made")
	}

	group := s.adopt("DBParameterGroup", "a", name, "forProvider: {name: "+name+", family: postgres16, description: made, "+away+"}").AwaitReady()
	contains(t, group.Field("status.atProvider.arn"), otherRegion)

	s.deleteAll()
	lacks(t, rds.in(otherRegion).query(t, "DescribeDBParameterGroups"), name)
	contains(t, rds.query(t, "DescribeDBParameterGroups"), name)
}

func ignoreANamesake(t *testing.T) {
	const name = "namesake"
	const spec = "forProvider: {name: " + name + ", " + away + "}"
	s := newSpace(t)
	logs.createLogGroup(t, name)

	s.adopt("CloudwatchLogGroup", "adopter", name, spec).Await("Applied=False/ImportFailed")
	s.deleteAll()

	s.apply("CloudwatchLogGroup", "creator", spec).AwaitReady()
	contains(t, logs.in(otherRegion).logGroups(t, name), name)
	s.deleteAll()
	contains(t, logs.logGroups(t, name), name)
}

func adoptAndRecoverAVPC(t *testing.T) {
	const cidr = "10.30.0.0/16"
	s, regional := newSpace(t), ec2.in(otherRegion)
	vpcID := regional.query(t, "CreateVpc", "CidrBlock="+cidr).text("vpcId")
	vpc := s.adopt("VPC", "a", vpcID, "forProvider: {cidrBlock: "+cidr+", "+away+"}").AwaitReady()
	expect(t, "the adopted VPC", id(vpc), vpcID)

	destroyState(t, vpc)
	vpc.Patch("spec: {forProvider: {tags: {life: second}}}")
	vpc.AwaitReady()
	expect(t, "the list of VPCs", regional.vpcs(t, cidr), vpcID)
	expect(t, "the tag", regional.query(t, "DescribeVpcs", "VpcId.1="+vpcID).text("value"), "second")

	s.deleteAll()
	expect(t, "the list of VPCs", regional.vpcs(t, cidr), "")
}

// destroyState deletes an object's state Secret by force.
func destroyState(t *testing.T, o *testbed.Object) {
	t.Helper()
	var secrets corev1.SecretList
	check.Must(t, cluster.Client.List(t.Context(), &secrets, client.HasLabels{"jetway.io/state"}))
	i := slices.IndexFunc(secrets.Items, func(s corev1.Secret) bool {
		return s.Annotations["jetway.io/state-of"] == o.GVK.GroupKind().String()+"/"+o.Namespace+"/"+o.Name
	})
	if i < 0 {
		t.Fatalf("%s has no state Secret", o)
	}
	secret := cluster.Object(t, "v1", "Secret", secrets.Items[i].Namespace, secrets.Items[i].Name)
	secret.Delete()
	_, err := secret.TryPatch("metadata: {finalizers: null}")
	check.Must(t, client.IgnoreNotFound(err))
}

func adoptATopic(t *testing.T) {
	s := newSpace(t)
	create := func(region, name string) string {
		return sns.in(region).query(t, "CreateTopic", "Name="+name).text("TopicArn")
	}
	longer, home, other := create(homeRegion, "news-archive"), create(homeRegion, "news"), create(otherRegion, "news")

	adopters := map[string]*testbed.Object{
		home:  s.adopt("SNSTopic", "home", "news", "managementPolicies: [Observe, Delete]", "forProvider: {}"),
		other: s.adopt("SNSTopic", "other", "news", "managementPolicies: [Observe, Delete]", "forProvider: {"+away+"}"),
	}
	// Where there is no topic of that name, the name is that of the one to create.
	fresh := s.adopt("SNSTopic", "fresh", "news-flash", "forProvider: {}")
	for arn, topic := range adopters {
		expect(t, "the adopted topic", id(topic.AwaitReady()), arn)
	}
	expect(t, "the created topic", id(fresh.AwaitReady()), home+"-flash")

	s.deleteAll()
	left := slices.Concat(sns.query(t, "ListTopics").all("TopicArn"), sns.in(otherRegion).query(t, "ListTopics").all("TopicArn"))
	check.Equal(t, "the topics left", slices.DeleteFunc(left, func(arn string) bool { return !strings.Contains(arn, ":news") }), []string{longer})
	sns.query(t, "DeleteTopic", "TopicArn="+longer)
}

func refuseASecondTopic(t *testing.T) {
	first, second := newSpace(t), newSpace(t)
	arn := id(first.apply("SNSTopic", "contested", "forProvider: {displayName: first}").AwaitReady())

	// SNS answers the create of a topic that exists with that topic.
	creator := second.apply("SNSTopic", "contested", "forProvider: {}")
	adopter := second.adopt("SNSTopic", "adopter", "contested", "forProvider: {displayName: second}")
	contains(t, creator.Await("Applied=False/ApplyFailed").Message, "already exists")
	adopter.Await("Applied=False/AlreadyManaged")

	second.deleteAll()
	contains(t, sns.query(t, "GetTopicAttributes", "TopicArn="+arn), ">first<")
}

// The plugin gives both types an ID that its own importer rejects.
func importRoutes(t *testing.T) {
	s := newSpace(t)
	vpc := "VpcId=" + ec2.query(t, "CreateVpc", "CidrBlock=10.31.0.0/16").text("vpcId")
	table := ec2.query(t, "CreateRouteTable", vpc).text("routeTableId")
	subnet := ec2.query(t, "CreateSubnet", vpc, "CidrBlock=10.31.1.0/24").text("subnetId")
	gateway := ec2.query(t, "CreateInternetGateway").text("internetGatewayId")
	ec2.query(t, "AttachInternetGateway", vpc, "InternetGatewayId="+gateway)

	made := []*testbed.Object{
		s.apply("Route", "made", "forProvider: {routeTableId: "+table+", gatewayId: "+gateway+", destinationCidrBlock: 0.0.0.0/0}"),
		s.apply("RouteTableAssociation", "made", "forProvider: {routeTableId: "+table+", subnetId: "+subnet+"}"),
	}
	for _, o := range made {
		if name := o.AwaitReady().Annotation(externalName); name != "" {
			observer := s.adopt(o.GVK.Kind, "observer", name, observeOnly, "forProvider: {}")
			observer.Await("Ready=True", "Synced=True")
			expect(t, "the observed "+o.GVK.Kind, id(observer), id(o))
		}
	}
	contains(t, ec2.query(t, "DescribeRouteTables", "RouteTableId.1="+table), gateway, subnet)
}
