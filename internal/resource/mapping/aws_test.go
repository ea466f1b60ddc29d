package mapping_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

const awsBlock = `access_key secret_key token region profile s3_use_path_style:bool skip_credentials_validation:bool skip_metadata_api_check
	skip_region_validation:bool skip_requesting_account_id:bool endpoints.sts endpoints.iam endpoints.s3
	assume_role.role_arn assume_role.external_id assume_role.tags:map assume_role.transitive_tag_keys:set
	assume_role_with_web_identity.role_arn assume_role_with_web_identity.session_name
	assume_role_with_web_identity.web_identity_token assume_role_with_web_identity.web_identity_token_file`

func TestAWSCredentials(t *testing.T) {
	const (
		home = "region: us-east-1, "
		keys = home + "access_key: id, secret_key: hush, "
		web  = "credentials: {source: WebIdentity, webIdentity: {roleARN: r, roleSessionName: s, %s}}"
		role = home + "assume_role_with_web_identity: [{role_arn: r, session_name: s, %s}]"
	)
	tokenFile := fmt.Sprintf(web, "tokenConfig: {source: Filesystem, fs: {path: /own}}")
	run(t, provider(t, "6.0.0", "credentials: AWS", awsBlock), map[string]mapped{
		"the default profile": {
			spec: fromSecret, secret: "[other]\naws_access_key_id = x\n[default]\n# Rotated.\naws_access_key_id = id\naws_secret_access_key=hush\naws_session_token = t\n",
			want: keys + "token: t",
		},
		"any case, and no heading":   {spec: fromSecret, secret: "AWS_ACCESS_KEY_ID=id\r\nAWS_SECRET_ACCESS_KEY=hush", want: keys},
		"another profile is refused": {spec: fromSecret, secret: "[other]\naws_access_key_id = hush", fault: "has no aws_access_key_id in the profile [default]"},
		"so is what is no INI":       {spec: fromSecret, secret: "hush", fault: "in INI format"},

		"IRSA, in the pod's region": {spec: "credentials: {source: IRSA}", pod: map[string]string{"AWS_REGION": "eu-west-1"}, want: "region: eu-west-1", identity: true},
		"Pod Identity":              {spec: "credentials: {source: PodIdentity}", pod: emptyPod, want: home, identity: true},
		"IRSA needs leave":          {spec: "credentials: {source: IRSA}", fault: podRefused},
		"so does Pod Identity":      {spec: "credentials: {source: PodIdentity}", fault: podRefused},

		"a token in a Secret": {
			spec: fmt.Sprintf(web, "tokenConfig: {source: Secret, secretRef: {name: s, key: k}}"), secret: "hush\n", want: fmt.Sprintf(role, "web_identity_token: hush"),
		},
		"a token in a file": {spec: tokenFile, pod: emptyPod, identity: true, want: fmt.Sprintf(role, "web_identity_token_file: /own")},
		"the pod's token": {
			spec: fmt.Sprintf(web, ""), pod: map[string]string{"AWS_WEB_IDENTITY_TOKEN_FILE": "/projected"}, identity: true,
			want: fmt.Sprintf(role, "web_identity_token_file: /projected"),
		},
		"a file needs leave":      {spec: tokenFile, fault: podRefused},
		"so does the pod's token": {spec: fmt.Sprintf(web, ""), fault: podRefused},
		"a pod may have none":     {spec: fmt.Sprintf(web, ""), pod: emptyPod, fault: "tokenConfig: is required"},

		"a chain of roles": {
			spec: "assumeRoleChain: [{roleARN: a, externalID: e, tags: [{key: k, value: v}], transitiveTagKeys: [k]}, {roleARN: b}]",
			want: home + "assume_role: [{role_arn: a, external_id: e, tags: {k: v}, transitive_tag_keys: [k]}, {role_arn: b}]",
		},
		"a link without a role is refused": {spec: "assumeRoleChain: [{roleARN: a}, {}]", fault: "spec.assumeRoleChain[1].roleARN: is required"},
		"the flags": {
			spec: "s3_use_path_style: true, skip_credentials_validation: true, skip_metadata_api_check: true, skip_region_validation: true, skip_requesting_account_id: true",
			want: home + `s3_use_path_style: true, skip_credentials_validation: true, skip_metadata_api_check: "true", skip_region_validation: true, skip_requesting_account_id: true`,
		},
		"false does not turn metadata on": {spec: "skip_metadata_api_check: false", want: home},
		"a profile may name the region":   {given: "profile: p", want: "profile: p"},
	})
}

const dynamic = "endpoint: {services: [iam, s3], url: {type: Dynamic, dynamic: {protocol: https, host: example.org}}}"

func TestAWSEndpoints(t *testing.T) {
	const static = "endpoint: {url: {type: Static, static: u}, services: [%s]}, "
	d := provider(t, "6.0.0", "credentials: AWS", awsBlock)
	run(t, d, map[string]mapped{
		"the listed services and STS": {spec: fmt.Sprintf(static, "s3, nonesuch"), want: "region: us-east-1, endpoints: [{s3: u, sts: u}]"},
		"with none listed, STS alone": {spec: fmt.Sprintf(static, ""), want: "region: us-east-1, endpoints: [{sts: u}]"},
		"spec.config wins":            {spec: fmt.Sprintf(static, "s3"), given: "region: r, endpoints: [{s3: mine}]", want: "region: r, endpoints: [{s3: mine, sts: u}]"},
		"the real IAM is not asked": {
			spec: fmt.Sprintf(static, "s3") + "skip_credentials_validation: true",
			want: "region: us-east-1, endpoints: [{s3: u, sts: u}], skip_credentials_validation: true, skip_requesting_account_id: true",
		},
		"a pattern": {
			spec: dynamic,
			want: "region: us-east-1, endpoints: [{iam: 'https://iam.example.org', s3: 'https://s3.us-east-1.example.org', sts: 'https://sts.us-east-1.example.org'}]",
		},
		"AWS's own pattern is left to the plugin": {
			spec: "endpoint: {partitionId: aws-cn, url: {type: Dynamic, dynamic: {protocol: https, host: amazonaws.com.cn}}}", want: "region: cn-northwest-1",
		},
		"a partition wins over the pod's region": {
			spec: "endpoint: {partitionId: aws-us-gov, url: {type: Auto}}", pod: map[string]string{"AWS_REGION": "eu-west-1"}, want: "region: us-gov-west-1",
		},
		"Auto needs a partition": {spec: "endpoint: {url: {type: Auto}}", fault: "partitionId: is required"},
		"Static needs a URL":     {spec: "endpoint: {url: {type: Static}}", fault: "url.static: is required"},
		"Dynamic needs a host":   {spec: "endpoint: {url: {type: Dynamic}}", fault: "needs a protocol and a host"},
	})
	check.Equal(t, "unknown services", mapped{spec: fmt.Sprintf(static, "s3, nonesuch")}.result(t, d).Unused, []string{"spec.endpoint.services[1]"})
}

func TestAWSRegions(t *testing.T) {
	const china = "endpoint: {partitionId: aws-cn, url: {type: Auto}}"
	for purpose, c := range map[string]struct {
		version, spec, region string
		takesRegion           bool
		// want is a part of the block or the error, or null if the config's own block serves.
		want string
	}{
		"one plugin serves a partition":         {"6.0.0", "", "eu-west-1", true, "null"},
		"another partition has its own":         {"6.0.0", "", "cn-north-1", true, `"region":"cn-northwest-1"`},
		"GovCloud is not the ordinary us":       {"6.0.0", "", "us-gov-east-1", true, `"region":"us-gov-west-1"`},
		"a type without a region needs its own": {"6.0.0", "", "eu-west-1", false, `"region":"eu-west-1"`},
		"so does every type before release 6":   {"5.0.0", "", "eu-west-1", true, `"region":"eu-west-1"`},
		"but not in the config's own region":    {"5.0.0", "", "us-east-1", false, "null"},
		"nor for a global resource":             {"5.0.0", "", "aws-global", false, "null"},
		"a pattern follows the region":          {"6.0.0", dynamic, "eu-west-1", true, `"s3":"https://s3.eu-west-1.example.org"`},
		"a region cannot steer a pattern":       {"6.0.0", dynamic, "other.test/", true, "is not the name of a region"},
		"a config keeps to its partition":       {"6.0.0", china, "eu-west-1", true, "is in the partition aws, and the provider config is for aws-cn"},
	} {
		r := mapped{spec: c.spec}.result(t, provider(t, c.version, "credentials: AWS", awsBlock))
		own := asJSON(t, r.Values)
		block, err := r.Regions.Block(r.Values, c.region, c.takesRegion)
		got := asJSON(t, block)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", purpose, got, c.want)
		}
		check.Equal(t, purpose+": the config's own block", asJSON(t, r.Values), own)
	}
}
