package mapping_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/jetway-io/jetway/internal/resource/mapping"
	"github.com/jetway-io/jetway/internal/testing/check"
)

const plainBlock = "host api_key port:number insecure:bool labels:map login.user login.password"

func TestJSONCredentials(t *testing.T) {
	const fromFile, fromVariable = "credentials: {source: Filesystem, fs: {path: /creds}}", "credentials: {source: Environment, env: {name: CREDS}}"
	run(t, provider(t, "1.0.0", "credentials: JSON, credentialKeys: {apiKey: api_key, user: login.user}", plainBlock), map[string]mapped{
		"keys are arguments":                {spec: fromSecret, secret: `{"host": "h", "api_key": "hush"}`, want: "host: h, api_key: hush"},
		"text spells any type":              {spec: fromSecret, secret: `{"port": "8", "insecure": "true", "labels": "{\"a\": \"b\"}"}`, want: "port: 8, insecure: true, labels: {a: b}"},
		"an object stands for a list":       {spec: fromSecret, secret: `{"login": {"user": "u"}}`, want: "login: [{user: u}]"},
		"a declared key is renamed":         {spec: fromSecret, secret: `{"apiKey": "hush", "user": "u"}`, want: "api_key: hush, login: [{user: u}]"},
		"other keys are passed over":        {spec: fromSecret, secret: `{"note": "n", "host": ""}`},
		"spec.config wins":                  {spec: fromSecret, secret: `{"host": "h", "port": 1}`, given: "host: mine", want: "host: mine, port: 1"},
		"spec.config is enough":             {given: "host: mine", want: "host: mine"},
		"None gives nothing":                {spec: "credentials: {source: None, secretRef: {name: gone, key: k}}"},
		"a file of the pod":                 {spec: fromFile, pod: map[string]string{"/creds": `{"host": "h"}`}, want: "host: h"},
		"a variable of the pod":             {spec: fromVariable, pod: map[string]string{"CREDS": `{"host": "h"}`}, want: "host: h"},
		"the identity of the pod":           {spec: "credentials: {source: InjectedIdentity}", pod: emptyPod, identity: true},
		"no file without leave":             {spec: fromFile, fault: podRefused},
		"no variable without leave":         {spec: fromVariable, fault: podRefused},
		"no identity without leave":         {spec: "credentials: {source: InjectedIdentity}", fault: podRefused},
		"a missing file is named":           {spec: fromFile, pod: emptyPod, fault: "spec.credentials.fs.path: cannot read /creds"},
		"a missing variable is named":       {spec: fromVariable, pod: emptyPod, fault: "CREDS is not set"},
		"a missing key is named":            {spec: fromSecret, fault: `Secret s has no key "k"`},
		"a Secret must be named":            {spec: "credentials: {source: Secret}", fault: "spec.credentials.secretRef: needs the name"},
		"a source must be named":            {spec: "credentials: {secretRef: {name: s, key: k}}", fault: "spec.credentials.source: is required"},
		"text that is no JSON is refused":   {spec: fromSecret, secret: "hush", fault: "must hold a JSON object"},
		"a wrong type names its key":        {spec: fromSecret, secret: `{"port": "hush"}`, fault: "spec.credentials[port]: needs a number"},
		"an unknown member is refused":      {spec: fromSecret, secret: `{"login": {"usr": "hush"}}`, fault: "spec.credentials[login].usr: is not an argument"},
		"an unknown source is refused":      {spec: "credentials: {source: Badge}", fault: "no way to use Badge"},
		"unless a hook may know it":         {spec: "credentials: {source: Badge}", hooked: true},
		"Upbound is refused with its cause": {spec: "credentials: {source: Upbound}", fault: "Upbound's control planes"},
	})
}

func TestTextCredentials(t *testing.T) {
	run(t, provider(t, "1.0.0", "credentials: Text, spec: {credentials: {to: api_key}}", plainBlock), map[string]mapped{
		"the text is one argument": {spec: fromSecret, secret: "hush\n", want: "api_key: hush"},
	})
	run(t, provider(t, "1.0.0", "credentials: Text", plainBlock), map[string]mapped{
		"it is not lost silently": {spec: fromSecret, secret: "hush", fault: "spec.credentials: is not mapped"},
		"a hook may take it":      {spec: fromSecret, secret: "hush", hooked: true},
	})
}

func TestDeclaredFields(t *testing.T) {
	d := provider(t, "1.0.0", `credentials: JSON, spec: {
		host_name: {to: host}, tls.skipVerify: {to: insecure}, tls.ciphers: {type: list(string)}, keyRef: {type: secretRef, to: api_key},
		logins: {type: list(object), to: login}, logins.User: {}, tier: {default: free}, note: {ignore: true}}`, plainBlock)
	run(t, d, map[string]mapped{
		"fields go to their arguments":     {spec: "host_name: h, tls: {skipVerify: false}", want: "host: h, insecure: false"},
		"a field wins over credentials":    {spec: fromSecret + "host_name: h", secret: `{"host": "other"}`, want: "host: h"},
		"a reference is read":              {spec: "keyRef: {name: s, key: k}", secret: "hush", want: "api_key: hush"},
		"members match in any case":        {spec: "logins: [{User: a}, {User: b}]", want: "login: [{user: a}, {user: b}]"},
		"an unmapped field is refused":     {spec: "tls: {ciphers: [c]}", fault: "spec.tls.ciphers: is not mapped"},
		"but not for holding its default":  {spec: "tier: free"},
		"nor where a hook may read it":     {spec: "tier: gold", hooked: true},
		"an ignored field changes nothing": {spec: "note: n"},
	})
	check.Equal(t, "unused fields", mapped{spec: "note: x"}.result(t, d).Unused, []string{"spec.note"})
	check.Equal(t, "Secrets", fmt.Sprint(mapping.SecretRefs(d.Spec, object(t, fromSecret+"keyRef: {name: other, namespace: b, key: k}"))), "[{s  k} {other b k}]")
}

// What is secret is kept out of every status. An ID that is only masked may stand in one.
func TestWhatIsSecret(t *testing.T) {
	const doc = `{"subscriptionId": "the-id", "clientSecret": "hush"}`
	r := mapped{spec: fromSecret, secret: doc}.result(t, provider(t, "4.0.0", "credentials: Azure", azureBlock))
	check.Equal(t, "secret", slices.Compact(r.Secrets), []string{doc, "hush"})
	check.Equal(t, "masked", r.Masked, []string{"hush", "the-id"})
}

const googleBlock = "credentials access_token project billing_project user_project_override:bool impersonate_service_account"

func TestGoogle(t *testing.T) {
	const key = `{"type": "service_account", "private_key": "hush"}`
	const impersonate = "credentials: {source: ImpersonateServiceAccount, impersonateServiceAccount: {name: a@b}}"
	run(t, provider(t, "7.0.0", "credentials: Google", googleBlock), map[string]mapped{
		"a key": {
			spec: fromSecret + "projectID: p, billingProject: b, userProjectOverride: true", secret: key,
			want: fmt.Sprintf("credentials: %q, project: p, billing_project: b, user_project_override: true", key),
		},
		"a token":                      {spec: "credentials: {source: AccessToken, secretRef: {name: s, key: k}}", secret: "hush\n", want: "access_token: hush"},
		"workload identity":            {spec: "credentials: {source: InjectedIdentity}, projectID: p", pod: emptyPod, want: "project: p", identity: true},
		"impersonation":                {spec: impersonate, pod: emptyPod, want: "impersonate_service_account: a@b", identity: true},
		"impersonation is the pod's":   {spec: impersonate, fault: podRefused},
		"a path in a Secret is no key": {spec: fromSecret, secret: "/hush", fault: "must hold a JSON object"},
	})
}

const azureBlock = `client_id client_secret client_certificate client_certificate_password tenant_id subscription_id environment msi_endpoint use_msi:bool
	use_oidc:bool oidc_token_file_path storage_use_azuread:bool resource_provider_registrations skip_provider_registration:bool
	features.postgresql_flexible_server.restart_server_on_configuration_value_change:bool`

func TestAzure(t *testing.T) {
	const (
		principal = `{"clientId": "c", "clientSecret": "hush", "tenantId": "t", "subscriptionId": "s", "galleryEndpointUrl": "u"}`
		always    = "features: [{}], resource_provider_registrations: none, "
		ids       = "client_id: c, tenant_id: t, subscription_id: s, "
		named     = "clientID: c, tenantID: t, subscriptionID: s, "
		oidc      = named + "credentials: {source: OIDCTokenFile}, "
	)
	federated := map[string]string{"AZURE_FEDERATED_TOKEN_FILE": "/projected"}
	run(t, provider(t, "4.0.0", "credentials: Azure", azureBlock), map[string]mapped{
		"a service principal":  {spec: fromSecret, secret: principal, want: always + ids + "client_secret: hush"},
		"the first of several": {spec: fromSecret, secret: "[" + principal + `, {"clientId": "d"}]`, want: always + ids + "client_secret: hush"},
		"a certificate": {
			spec: fromSecret, secret: `{"clientCertificate": "pfx", "clientCertificatePassword": "hush"}`,
			want: always + "client_certificate: pfx, client_certificate_password: hush",
		},
		"the spec wins over the Secret": {
			spec: fromSecret + "subscriptionID: other, environment: china, storageUseAzureAD: true", secret: `{"subscriptionId": "s"}`,
			want: always + "subscription_id: other, environment: china, storage_use_azuread: true",
		},
		"a managed identity": {
			spec: named + "msiEndpoint: e, credentials: {source: UserAssignedManagedIdentity}", pod: emptyPod, identity: true,
			want: always + ids + "use_msi: true, msi_endpoint: e",
		},
		"workload identity":         {spec: oidc, pod: federated, identity: true, want: always + ids + "use_oidc: true, oidc_token_file_path: /projected"},
		"a token file of one's own": {spec: oidc + "oidcTokenFilePath: /own", pod: federated, identity: true, want: always + ids + "use_oidc: true, oidc_token_file_path: /own"},
		"a feature": {
			spec: "features: {postgreSQLFlexibleServer: {restartServerOnConfigurationValueChange: false}}", given: "skip_provider_registration: true",
			want: "skip_provider_registration: true, features: [{postgresql_flexible_server: [{restart_server_on_configuration_value_change: false}]}]",
		},
		"an identity needs its IDs": {spec: "credentials: {source: SystemAssignedManagedIdentity}", pod: emptyPod, fault: "spec.subscriptionID: is required"},
		"an identity is the pod's":  {spec: named + "credentials: {source: SystemAssignedManagedIdentity}", fault: podRefused},
		"so is a token file":        {spec: oidc, fault: podRefused},
	})
	run(t, provider(t, "3.0.0", "credentials: Azure", "client_id client_secret tenant_id use_msi:bool"), map[string]mapped{
		"Entra ID takes what it has arguments for": {spec: fromSecret, secret: principal, want: "client_id: c, tenant_id: t, client_secret: hush"},
		"and refuses a field that it has none for": {spec: "subscriptionID: s", fault: "spec.subscriptionID: needs the argument subscription_id"},
	})
}

const vaultBlock = `address token add_address_to_env max_retries:number skip_child_token:bool headers.name headers.value auth_login.path auth_login.method
	auth_login.parameters:map auth_login_jwt.jwt auth_login_jwt.role auth_login_jwt.mount auth_login_userpass.username auth_login_aws.role auth_login_aws.aws_secret_access_key`

func TestVault(t *testing.T) {
	const kubernetes = "credentials: {source: Kubernetes}, "
	pod := map[string]string{"/var/run/secrets/kubernetes.io/serviceaccount/token": "hush"}
	run(t, provider(t, "5.0.0", "credentials: Vault", vaultBlock), map[string]mapped{
		"a token": {
			spec: fromSecret + "address: a, add_address_to_env: true, max_retries: 3, headers: {name: k, value: v}", secret: `{"token": "hush"}`,
			want: `token: hush, address: a, add_address_to_env: "true", max_retries: 3, headers: [{name: k, value: v}]`,
		},
		"a login": {
			spec: fromSecret, secret: `{"auth_login": {"path": "auth/approle/login", "parameters": {"role_id": "r"}}}`,
			want: "auth_login: [{path: auth/approle/login, parameters: {role_id: r}}]",
		},
		"Upjet's spelling of userpass":       {spec: fromSecret, secret: `{"auth_login_userpath": {"username": "u"}}`, want: "auth_login_userpass: [{username: u}]"},
		"credentials do not say where to go": {spec: fromSecret, secret: `{"address": "elsewhere"}`},
		"a blank header is none":             {spec: `headers: {name: "", value: ""}`},
		"the pod's token":                    {spec: kubernetes + "role: r, mountPath: m", pod: pod, want: "auth_login_jwt: [{jwt: hush, role: r, mount: m}]"},
		"it needs a role":                    {spec: kubernetes, pod: pod, fault: "spec.role: is required with the source Kubernetes"},
		"it needs leave":                     {spec: kubernetes + "role: r", fault: podRefused},
	})
}

func TestKeycloak(t *testing.T) {
	d := provider(t, "5.0.0", "credentials: Keycloak", "url client_id password base_path client_timeout:number tls_insecure_skip_verify:bool")
	run(t, d, map[string]mapped{
		"JSON, with its slashes trimmed": {
			spec: fromSecret, secret: `{"client_id": "c", "url": " https://h/ ", "base_path": "/auth/", "client_timeout": 5}`,
			want: "client_id: c, url: 'https://h', base_path: /auth, client_timeout: 5",
		},
		"a key for each argument": {
			spec: "credentialsSecretRef: {name: s, key: k}", keys: map[string]string{"client_id": "c", "url": "u", "base_path": "/", "tls_insecure_skip_verify": "true"},
			want: "client_id: c, url: u, tls_insecure_skip_verify: true",
		},
		"the address is required": {spec: fromSecret, secret: `{"client_id": "c", "password": "hush"}`, fault: "must give url"},
	})
	check.Equal(t, "base_path is restricted", d.Root.Field("base_path").Restricted, false)
}

func TestBlocksThatBorrowThePodsIdentity(t *testing.T) {
	for _, c := range []struct {
		mapping, arguments string
		borrows            map[string]bool
	}{
		{"AWS", awsBlock, map[string]bool{
			"access_key: a, secret_key: s": false, "assume_role_with_web_identity: [{web_identity_token: t}]": false,
			"region: r": true, "access_key: a": true, "assume_role: [{role_arn: r}]": true,
		}},
		{"Google", googleBlock, map[string]bool{
			"access_token: t": false, `credentials: '{"type": "service_account"}'`: false,
			"project: p": true, `credentials: '{"type": "external_account"}'`: true, `credentials: '{"type": "service_account", "TYPE": "external_account"}'`: true,
		}},
		{"Azure", azureBlock, map[string]bool{"client_secret: s": false, "client_id: c": true}},
		{"Vault", vaultBlock, map[string]bool{
			"token: t": false, "auth_login_aws: [{role: r, aws_secret_access_key: s}]": false,
			"auth_login_aws: [{role: r}]": true, "auth_login: [{method: aws}]": true,
		}},
	} {
		d := provider(t, "1.0.0", "credentials: "+c.mapping, c.arguments)
		for block, want := range c.borrows {
			check.Equal(t, c.mapping+" with "+block, mapping.Borrows(d.Spec, object(t, block)) != "", want)
		}
	}
}
