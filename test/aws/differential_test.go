//go:build aws

package aws

import (
	"testing"

	"github.com/jetway-io/jetway/internal/testing/stock"
)

// This test counts the reads of the provider that all share, so it does not run in parallel.
func TestPollsAgreeWithAStockPlan(t *testing.T) {
	s := newSpace(t)
	role := s.apply("iam/Role", "differential", "forProvider: {name: differential, tags: {team: a}, assumeRolePolicy: "+trustPolicy+"}")
	w := stock.AWS(moto, homeRegion).Init(t, "aws_iam_role", `
		name = "differential"
		tags = { team = "a" }
		assume_role_policy = jsonencode(`+trustPolicy[1:len(trustPolicy)-1]+`)`)

	call := func(action string, parameters ...string) func() {
		return func() { iam.query(t, action, append(parameters, "RoleName=differential")...) }
	}
	trust := func(service string) func() {
		return call("UpdateAssumeRolePolicy", `PolicyDocument={"Statement": [
			{"Action": ["sts:AssumeRole"], "Principal": {"Service": "`+service+`"}, "Effect": "Allow"}], "Version": "2012-10-17"}`)
	}
	w.Compare(provider, role, []stock.Mutation{
		{Name: "a changed tag", Do: call("TagRole", "Tags.member.1.Key=team", "Tags.member.1.Value=b"), Differs: true},
		{Name: "the tag set back", Do: call("TagRole", "Tags.member.1.Key=team", "Tags.member.1.Value=a")},
		{Name: "another policy", Do: trust("lambda.amazonaws.com"), Differs: true},
		{Name: "the same policy in other words", Do: trust("ec2.amazonaws.com")},
		{Name: "an inline policy, which only a computed field shows", Do: call("PutRolePolicy", "PolicyName=read", "PolicyDocument="+readPolicy[1:len(readPolicy)-1])},
		{Name: "the role deleted", Differs: true, Do: func() {
			call("DeleteRolePolicy", "PolicyName=read")()
			call("DeleteRole")()
		}},
	})
}
