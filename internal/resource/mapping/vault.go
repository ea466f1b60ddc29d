package mapping

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf"
)

// Vault is the mapping for hashicorp/vault.
var Vault = &Shipped{
	Name:     "Vault",
	Needs:    []string{"address", "token", "auth_login"},
	Harmless: []string{"auth_login.path"},
	Fields: slices.Concat(
		credentialFields(sourceNone, sourceSecret, sourceInjected, sourceEnvironment, sourceFilesystem, "Kubernetes"),
		[]Field{
			{Path: "address", Type: String, To: "address", Example: "https://vault.example.com:8200"},
			{Path: "add_address_to_env", Type: Bool, To: "add_address_to_env"},
			{Path: "headers", Type: Object, To: "headers", Description: "A header to send with each request."},
			{Path: "headers.name", Type: String},
			{Path: "headers.value", Type: String},
			{Path: "max_lease_ttl_seconds", Type: Integer, To: "max_lease_ttl_seconds"},
			{Path: "max_retries", Type: Integer, To: "max_retries"},
			{Path: "max_retries_ccc", Type: Integer, To: "max_retries_ccc"},
			{Path: "mountPath", Type: String, Default: `"kubernetes"`, Description: "Where the auth method of the source Kubernetes is mounted."},
			{Path: "namespace", Type: String, To: "namespace"},
			{Path: "role", Type: String, Description: "The role to log in to with the source Kubernetes."},
			{Path: "skip_child_token", Type: Bool, To: "skip_child_token"},
			{Path: "skip_get_vault_version", Type: Bool, To: "skip_get_vault_version"},
			{Path: "skip_tls_verify", Type: Bool, To: "skip_tls_verify"},
			{Path: "tls_server_name", Type: String, To: "tls_server_name"},
			{Path: "vault_version_override", Type: String, To: "vault_version_override"},
		},
	),
	apply:   applyVault,
	finish:  finishVault,
	borrows: vaultBorrows,
}

const serviceAccountToken = "/var/run/secrets/kubernetes.io/serviceaccount/token"

func applyVault(r *run) {
	if r.text(sourceField) != "Kubernetes" {
		r.setKeys(r.document(), vaultArgument)
		return
	}
	if pod, role := r.pod(atSource), r.required("role"); pod != nil {
		token, _ := r.file(pod, serviceAccountToken, atSource)
		r.set(r.fixed, "auth_login_jwt", tf.Object{"jwt": token, "role": role, "mount": cmp.Or(r.text("mountPath"), "kubernetes")}, atSource)
		r.Renewed = append(r.Renewed, "auth_login_jwt.jwt")
	}
}

// vaultArgument passes on only the keys that say how to log in. Where to do so is for the spec to say.
func vaultArgument(key string) string {
	switch {
	case key == "auth_login_userpath": // Upjet's provider spells it so.
		return "auth_login_userpass"
	case strings.HasPrefix(key, "auth_login"), slices.Contains([]string{"token", "token_name", "ca_cert_file", "ca_cert_dir", "client_auth"}, key):
		return key
	}
	return ""
}

// finishVault drops the header without a name that a client in Go writes for no header at all.
func finishVault(r *run) {
	if r.Given["headers"] == nil && !hasAny(r.Values, "headers.name") {
		delete(r.Values, "headers")
	}
}

func vaultBorrows(values tf.Object) string {
	for _, login := range []struct {
		block string
		// own are the arguments that give it credentials of its own.
		own []string
	}{
		{"auth_login_aws", []string{"aws_secret_access_key"}},
		{"auth_login_azure", []string{"jwt"}},
		{"auth_login_gcp", []string{"jwt", "credentials"}},
		{"auth_login_oci", nil},
	} {
		for _, v := range valueAt[[]any](values, login.block) {
			if block, _ := v.(tf.Object); !hasAny(block, login.own...) {
				return login.block + " without credentials of its own logs in as the pod or its node"
			}
		}
	}
	if valueAt[string](values, "auth_login.method") == "aws" && !hasAny(values, "auth_login.parameters.aws_secret_access_key") {
		return "auth_login with the method aws and no keys logs in as the pod or its node"
	}
	return ""
}
