//go:build aws

package aws

import (
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// bare is a jetway.yaml whose one rule binds a name that is not the import ID.
// Of its types, only aws_db_parameter_group has no resource identity.
const bare = `apiVersion: jetway.io/v1alpha1
kind: Provider
name: bare
terraform: {source: hashicorp/aws, version: 6.46.0}
api: {grouping: Flat}
include: [aws_cloudwatch_event_rule, aws_cloudwatch_log_group, aws_db_parameter_group, aws_iam_role_policy,
  aws_route, aws_route_table_association, aws_s3_bucket, aws_s3_bucket_policy, aws_s3_bucket_versioning,
  aws_sns_topic, aws_sns_topic_policy, aws_ssm_parameter, aws_vpc]
resources:
  aws_sns_topic: {externalName: {field: name}}
`

// Other tests expect to be alone in moto with their buckets and topics, so this one does not run in parallel.
func TestResourceIdentity(t *testing.T) {
	tapped := newTap(t, moto)
	process := cluster.StartProvider(t, cluster.Install(t, testbed.Generate(t, "bare", testbed.PluginDir(t, "hashicorp/aws"), bare)))
	cluster.Apply(t, "", strings.ReplaceAll(tapped.ProviderConfig("default", homeRegion), "aws.m.jetway.io", "bare.m.jetway.io"))

	// This one kills the provider, so it ends before the others begin.
	t.Run("interrupted creates", func(t *testing.T) { interruptedCreates(t, process, tapped) })

	for name, scenario := range map[string]func(*testing.T){
		"a log group is adopted in the region of its spec":      adoptALogGroup,
		"so is a type without an identity":                      adoptAParameterGroup,
		"a namesake in the region of the config does not count": ignoreANamesake,
		"a VPC in another region is adopted and recovered":      adoptAndRecoverAVPC,
		"a topic is adopted by its name":                        adoptATopic,
		"a second object for a topic is refused":                refuseASecondTopic,
		"the external names of routes can be imported":          importRoutes,
		"a create does not overwrite what exists":               guardCreates,
		"a create waits while the look is denied":               func(t *testing.T) { guardADeniedCreate(t, tapped) },
		"the policy that comes with a topic is replaced":        replaceADefaultPolicy,
		"rules of one name on several buses are told apart":     tellRulesApart,
		"a setting is created unless someone has made it":       createSettings,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t)
		})
	}
}

// contains expects text to hold each of the parts.
func contains[S ~string](t *testing.T, text S, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			t.Errorf("%q is not in: %s", part, text)
		}
	}
}

// lacks expects text to hold none of the parts.
func lacks[S ~string](t *testing.T, text S, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(string(text), part) {
			t.Errorf("%q is in: %s", part, text)
		}
	}
}
