package apis

// A ConnectionStore is a place for connection details other than Secrets.
//
// +kubebuilder:validation:XValidation:rule="has(self.vault) != has(self.custom)",message="set exactly one of vault and custom"
type ConnectionStore struct {
	// Vault is a KV version 2 engine of Vault or OpenBao.
	// +optional
	Vault *VaultStore `json:"vault,omitempty"`

	// Custom is a store that the provider's author has added.
	// +optional
	Custom *CustomStore `json:"custom,omitempty"`
}

// A VaultStore keeps each entry at MOUNT/PREFIX/NAMESPACE/NAME.
//
// +kubebuilder:validation:XValidation:rule="!has(self.tokenSecretRef) || !has(self.kubernetes)",message="set at most one of tokenSecretRef and kubernetes"
type VaultStore struct {
	// Address of the server, such as https://vault.example:8200.
	// +kubebuilder:validation:Pattern=`^https?://[^/?#@\s]+(/[^?#\s]*)?$`
	Address string `json:"address"`

	// Namespace is the Vault namespace that holds the engine and the auth method,
	// such as admin on HCP Vault. The default is the root namespace.
	// +optional
	// +kubebuilder:validation:Pattern=`^\w[\w.-]*(/\w[\w.-]*)*/?$`
	Namespace string `json:"namespace,omitempty"`

	// Mount is the path of the engine. The default is secret.
	// +optional
	// +kubebuilder:validation:Pattern=`^\w[\w.-]*(/\w[\w.-]*)*$`
	Mount string `json:"mount,omitempty"`

	// Prefix is the path in the engine under which each namespace has its own.
	// +optional
	// +kubebuilder:validation:Pattern=`^\w[\w.-]*(/\w[\w.-]*)*$`
	Prefix string `json:"prefix,omitempty"`

	// CABundle holds, as PEM, the authorities to trust in place of the system's.
	// +optional
	CABundle string `json:"caBundle,omitempty"`

	// TokenSecretRef holds a Vault token. A namespaced config must set it.
	// Without it and kubernetes, the provider's VAULT_TOKEN is used, if it has one.
	// +optional
	TokenSecretRef *KeyReference `json:"tokenSecretRef,omitempty"`

	// Kubernetes logs in as the provider's ServiceAccount. Only a cluster-scoped config may set it.
	// +optional
	Kubernetes *VaultKubernetesAuth `json:"kubernetes,omitempty"`
}

// VaultKubernetesAuth describes a login through Vault's Kubernetes auth method.
type VaultKubernetesAuth struct {
	// Role to log in as.
	// +kubebuilder:validation:MinLength=1
	Role string `json:"role"`

	// Mount is the path of the auth method. The default is kubernetes.
	// +optional
	// +kubebuilder:validation:Pattern=`^\w[\w.-]*(/\w[\w.-]*)*$`
	Mount string `json:"mount,omitempty"`

	// TokenPath is the file of a projected ServiceAccount token. The default is the pod's usual one.
	// +optional
	TokenPath string `json:"tokenPath,omitempty"`
}

// A CustomStore chooses a store by the name that its author gave it.
type CustomStore struct {
	// Name of the store.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`

	// Settings that the store defines.
	// +optional
	Settings map[string]string `json:"settings,omitempty"`

	// CredentialSecretRef holds what the store authenticates with.
	// +optional
	CredentialSecretRef *KeyReference `json:"credentialSecretRef,omitempty"`
}
