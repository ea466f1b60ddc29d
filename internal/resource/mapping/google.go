package mapping

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf"
)

// Google is the mapping for hashicorp/google and hashicorp/google-beta.
var Google = &Shipped{
	Name:     "Google",
	Needs:    []string{"credentials", "project"},
	Harmless: []string{"credentials"},
	Fields: slices.Concat(
		credentialFields(sourceNone, sourceSecret, "AccessToken", "ImpersonateServiceAccount", sourceInjected, sourceEnvironment, sourceFilesystem, sourceUpbound),
		[]Field{
			{Path: "credentials.impersonateServiceAccount", Type: Object, Description: "The service account that the pod's identity acts as."},
			{Path: "credentials.impersonateServiceAccount.name", Type: String, Description: "Its email address."},
			{Path: "credentials.upbound", Type: Object, Ignore: true, Description: "For the source Upbound, which is refused."},
			{Path: "credentials.upbound.federation", Type: Object},
			{Path: "credentials.upbound.federation.providerID", Type: String},
			{Path: "credentials.upbound.federation.serviceAccount", Type: String},
			{Path: "projectID", Type: String, To: "project", Example: "example"},
			{Path: "billingProject", Type: String, To: "billing_project"},
			{Path: "userProjectOverride", Type: Bool, To: "user_project_override"},
		},
		RetryFields,
	),
	apply:   applyGoogle,
	borrows: googleBorrows,
}

func applyGoogle(r *run) {
	switch r.text(sourceField) {
	case "AccessToken":
		token, ok := r.secretKey("credentials.secretRef")
		if r.Credentials = strings.TrimSpace(token); ok && r.Credentials == "" {
			r.failf(atCredentials+".secretRef", "holds no token")
		}
		r.set(r.Chosen, "access_token", r.Credentials, atCredentials)
		r.Renewed = append(r.Renewed, "access_token")
	case "ImpersonateServiceAccount":
		r.identity()
		r.set(r.Chosen, "impersonate_service_account", r.text("credentials.impersonateServiceAccount.name"), atCredentials)
	default:
		if r.document() != nil {
			r.set(r.Chosen, "credentials", r.Credentials, atCredentials)
		}
	}
}

func googleBorrows(values tf.Object) string {
	if hasAny(values, "access_token", "external_credentials.identity_token") {
		return ""
	}
	key, _ := tf.DecodeJSON([]byte(valueAt[string](values, "credentials")))
	if key == nil {
		return "with neither a key nor a token, Google is called as the pod or its node"
	}
	// Go reads the names in JSON in any case, so each spelling counts.
	members, _ := key.(tf.Object)
	for name, v := range members {
		if strings.EqualFold(name, "type") && v != "service_account" && v != "authorized_user" {
			return "credentials that are not the key of a service account or a user can name the pod's files, and its node's identity"
		}
	}
	return ""
}
