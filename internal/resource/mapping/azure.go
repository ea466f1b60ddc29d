package mapping

import (
	"cmp"
	"slices"

	"github.com/jetway-io/jetway/internal/tf"
)

// Azure is the mapping for hashicorp/azurerm and hashicorp/azuread.
var Azure = &Shipped{
	Name:  "Azure",
	Needs: []string{"client_id", "tenant_id", "use_msi"},
	Fields: slices.Concat(
		credentialFields(sourceNone, sourceSecret, "UserAssignedManagedIdentity", "SystemAssignedManagedIdentity", "OIDCTokenFile", sourceUpbound, sourceFilesystem),
		[]Field{
			{Path: "clientID", Type: String, To: "client_id"},
			{Path: "subscriptionID", Type: String, To: "subscription_id"},
			{Path: "tenantID", Type: String, To: "tenant_id"},
			{Path: "environment", Type: String, To: "environment"},
			{Path: "msiEndpoint", Type: String, To: "msi_endpoint"},
			{Path: "oidcTokenFilePath", Type: String, Description: "The token for the source OIDCTokenFile. The default is that of workload identity."},
			{Path: "storageUseAzureAD", Type: Bool, To: "storage_use_azuread"},
			{Path: "features", Type: Object, Description: "Adjusts how some resources behave."},
			{Path: "features.postgreSQLFlexibleServer", Type: Object},
			{
				Path: "features.postgreSQLFlexibleServer.restartServerOnConfigurationValueChange", Type: Bool,
				To: "features.postgresql_flexible_server.restart_server_on_configuration_value_change",
			},
		},
		RetryFields,
	),
	apply:  applyAzure,
	finish: finishAzure,
	borrows: func(values tf.Object) string {
		if hasAny(values, "client_secret", "client_certificate", "oidc_token") {
			return ""
		}
		return "with no secret, certificate or token, Azure is called as the pod or its node"
	},
}

// azureKeys are those of the JSON that `az ad sp create-for-rbac --json-auth` prints, and two for certificates.
var azureKeys = map[string]string{
	"subscriptionId": "subscription_id", "tenantId": "tenant_id", "clientId": "client_id", "clientSecret": "client_secret",
	"clientCertificate": "client_certificate", "clientCertificatePassword": "client_certificate_password",
}

func applyAzure(r *run) {
	switch r.text(sourceField) {
	case "UserAssignedManagedIdentity", "SystemAssignedManagedIdentity":
		r.azureIdentity("use_msi")
	case "OIDCTokenFile":
		const variable, usual = "AZURE_FEDERATED_TOKEN_FILE", "/var/run/secrets/azure/tokens/azure-identity-token"
		r.azureRequires("clientID", "client_id")
		if pod := r.azureIdentity("use_oidc"); pod != nil {
			r.set(r.fixed, "oidc_token_file_path", cmp.Or(r.text("oidcTokenFilePath"), r.Getenv(variable), pod.Getenv(variable), usual), atSource)
		}
	default:
		if !r.read() {
			return
		}
		principal, _ := tf.DecodeJSON([]byte(r.Credentials))
		// Upjet takes turns among a list of principals. A plugin keeps to one.
		if several, ok := principal.([]any); ok && len(several) > 0 {
			principal = several[0]
		}
		r.setKeys(r.object(principal), func(key string) string { return azureKeys[key] })
	}
}

func (r *run) azureIdentity(argument string) Pod {
	r.azureRequires("subscriptionID", "subscription_id")
	r.azureRequires("tenantID", "tenant_id")
	pod := r.identity()
	if pod != nil {
		r.set(r.fixed, argument, true, atSource)
	}
	return pod
}

func (r *run) azureRequires(field, argument string) {
	if r.takes(argument) && !hasAny(r.Given, argument) {
		r.required(field)
	}
}

func finishAzure(r *run) {
	if r.takes("features") && r.Values["features"] == nil {
		r.set(r.Values, "features", tf.Object{}, "spec")
	}
	// Registering resource providers is a write, for which few principals have the right.
	const mode, skip = "resource_provider_registrations", "skip_provider_registration"
	switch {
	case r.Values[mode] != nil || r.Values[skip] != nil:
	case r.takes(mode):
		r.set(r.Values, mode, "none", "spec")
	case r.takes(skip):
		r.set(r.Values, skip, true, "spec")
	}
}
