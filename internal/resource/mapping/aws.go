package mapping

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/ini.v1"

	"github.com/jetway-io/jetway/internal/tf"
)

// AWS is the mapping for hashicorp/aws.
var AWS = &Shipped{
	Name:  "AWS",
	Needs: []string{"access_key", "assume_role", "region"},
	Fields: slices.Concat(
		credentialFields(sourceNone, sourceSecret, "IRSA", "WebIdentity", "PodIdentity", sourceUpbound),
		webIdentityFields(webIdentity),
		[]Field{{Path: "credentials.upbound", Type: Object, Ignore: true, Description: "For the source Upbound, which is refused."}},
		webIdentityFields("credentials.upbound.webIdentity"),
		[]Field{
			{Path: "assumeRoleChain", Type: "list(object)", Description: "Roles to assume, each with the credentials of the one before."},
			{Path: "assumeRoleChain.roleARN", Type: String, Description: "The role."},
			{Path: "assumeRoleChain.externalID", Type: String, Description: "The external ID that its trust policy asks for."},
			{Path: "assumeRoleChain.tags", Type: "list(object)", Description: "Tags of the session."},
			{Path: "assumeRoleChain.tags.key", Type: String},
			{Path: "assumeRoleChain.tags.value", Type: String},
			{Path: "assumeRoleChain.transitiveTagKeys", Type: "list(string)", Description: "Keys of the tags that pass on to later sessions."},

			{Path: "endpoint", Type: Object, Description: "Sends calls to other addresses than the usual ones."},
			{Path: "endpoint.url", Type: Object, Description: "The address."},
			{Path: "endpoint.url.type", Type: String, Enum: []string{"Static", "Dynamic", "Auto"}, Description: "How the address is given. Auto takes those of the partition."},
			{Path: "endpoint.url.static", Type: String, Description: "One URL for every region."},
			{Path: "endpoint.url.dynamic", Type: Object, Description: "Makes URLs of the form PROTOCOL://SERVICE.REGION.HOST."},
			{Path: "endpoint.url.dynamic.protocol", Type: String, Enum: []string{"http", "https"}},
			{Path: "endpoint.url.dynamic.host", Type: String},
			{Path: "endpoint.services", Type: "list(string)", Description: "The services, besides STS, that use the address."},
			{Path: "endpoint.partitionId", Type: String, Description: "The partition, such as aws-cn, of resources that have no region."},
			{Path: "endpoint.hostnameImmutable", Type: Bool, Ignore: true},
			{Path: "endpoint.signingMethod", Type: String, Ignore: true},
			{Path: "endpoint.signingName", Type: String, Ignore: true},
			{Path: "endpoint.signingRegion", Type: String, Ignore: true},
			{Path: "endpoint.source", Type: String, Enum: []string{"ServiceMetadata", "Custom"}, Ignore: true},

			{Path: "s3_use_path_style", Type: Bool, To: "s3_use_path_style"},
			{Path: "skip_credentials_validation", Type: Bool, To: "skip_credentials_validation"},
			{Path: "skip_metadata_api_check", Type: Bool, Description: "Never ask the instance metadata service."},
			{Path: "skip_region_validation", Type: Bool, To: "skip_region_validation"},
			{Path: "skip_requesting_account_id", Type: Bool, To: "skip_requesting_account_id"},
		},
		RetryFields,
	),
	apply:  applyAWS,
	finish: finishAWS,
	borrows: func(values tf.Object) string {
		if hasAny(values, "access_key") && hasAny(values, "secret_key") || hasAny(values, "assume_role_with_web_identity.web_identity_token") {
			return ""
		}
		return "with neither keys nor a web identity token, AWS is called as the pod or its node"
	},
}

const webIdentity = "credentials.webIdentity"

func webIdentityFields(path string) []Field {
	return []Field{
		{Path: path, Type: Object, Description: "Exchanges an OIDC token for a role."},
		{Path: path + ".roleARN", Type: String, Description: "The role."},
		{Path: path + ".roleSessionName", Type: String, Description: "Name of the session."},
		{Path: path + ".tokenConfig", Type: Object, Description: "Where the token is. The default is the pod's own."},
		{Path: path + ".tokenConfig.source", Type: String, Enum: []string{sourceSecret, sourceFilesystem}},
		{Path: path + ".tokenConfig.secretRef", Type: SecretRef, Description: "The key of a Secret that holds it."},
		{Path: path + ".tokenConfig.fs", Type: Object, Description: "The file of the provider's pod that holds it."},
		{Path: path + ".tokenConfig.fs.path", Type: String, Description: "Path of the file."},
	}
}

func applyAWS(r *run) {
	switch r.text(sourceField) {
	case "IRSA", "PodIdentity":
		r.identity()
	case "WebIdentity":
		r.awsWebIdentity()
	default:
		if r.read() {
			r.awsKeys()
		}
	}
	r.awsRoleChain()
	// To the plugin, false would turn the service on even where the environment turns it off.
	if valueAt[bool](r.Spec, "skip_metadata_api_check") {
		r.set(r.Chosen, "skip_metadata_api_check", true, "spec.skip_metadata_api_check")
	}
}

// awsKeys reads the default profile of a credentials file.
func (r *run) awsKeys() {
	file, err := ini.InsensitiveLoad([]byte(r.Credentials))
	if err != nil {
		r.failf(atCredentials, "must hold an AWS credentials file, in INI format")
		return
	}
	profile := file.Section("default")
	for _, pair := range [][2]string{{"aws_access_key_id", "access_key"}, {"aws_secret_access_key", "secret_key"}, {"aws_session_token", "token"}} {
		value := r.keep(profile.Key(pair[0]).Value())
		if r.set(r.Chosen, pair[1], value, atCredentials); value == "" && pair[1] != "token" {
			r.failf(atCredentials, "has no %s in the profile [default]", pair[0])
		}
	}
}

func (r *run) awsWebIdentity() {
	const block, token = "assume_role_with_web_identity.", webIdentity + ".tokenConfig"
	const at = "spec." + webIdentity
	r.set(r.Chosen, block+"role_arn", r.required(webIdentity+".roleARN"), at)
	r.set(r.Chosen, block+"session_name", r.text(webIdentity+".roleSessionName"), at)
	switch source := r.text(token + ".source"); {
	case source == sourceSecret:
		text, _ := r.secretKey(token + ".secretRef")
		r.set(r.Chosen, block+"web_identity_token", strings.TrimSpace(text), at)
		r.Renewed = append(r.Renewed, block+"web_identity_token")
	case source == sourceFilesystem:
		if r.identity() != nil {
			r.set(r.fixed, block+"web_identity_token_file", r.required(token+".fs.path"), at)
		}
	case valueAt[any](r.Spec, token) != nil:
		r.failf("spec."+token+".source", "must be %s or %s", sourceSecret, sourceFilesystem)
	default:
		const variable = "AWS_WEB_IDENTITY_TOKEN_FILE"
		if pod := r.identity(); pod != nil {
			file := cmp.Or(r.Getenv(variable), pod.Getenv(variable))
			if r.set(r.fixed, block+"web_identity_token_file", file, at); file == "" {
				r.failf("spec."+token, "is required, since %s is not set in the provider's pod", variable)
			}
		}
	}
}

func (r *run) awsRoleChain() {
	var chain []any
	for i, role := range valueAt[[]any](r.Spec, "assumeRoleChain") {
		step := tf.Object{"role_arn": valueAt[string](role, "roleARN")}
		// The plugin passes over a step with no role, and would act as the one before.
		if step["role_arn"] == "" {
			r.failf(fmt.Sprintf("spec.assumeRoleChain[%d].roleARN", i), "is required")
		}
		if id := valueAt[string](role, "externalID"); id != "" {
			step["external_id"] = id
		}
		if keys := valueAt[[]any](role, "transitiveTagKeys"); len(keys) > 0 {
			step["transitive_tag_keys"] = keys
		}
		for _, tag := range valueAt[[]any](role, "tags") {
			tf.Set(step, tf.Path{}.Member("tags").Member(valueAt[string](tag, "key")), valueAt[string](tag, "value"))
		}
		chain = append(chain, step)
	}
	if chain != nil {
		r.set(r.Chosen, "assume_role", chain, "spec.assumeRoleChain")
	}
}
