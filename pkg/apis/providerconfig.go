package apis

import "k8s.io/apimachinery/pkg/runtime"

// ProviderConfigSpec is the part of a config's spec that does not depend on
// the provider's schema. Generated configs embed it beside a typed config field.
type ProviderConfigSpec struct {
	// ValuesFrom fills fields of config from other objects.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	ValuesFrom []ValueFrom `json:"valuesFrom,omitempty"`

	// Defaults supply optional fields to the resources that use this config.
	// +optional
	Defaults []Default `json:"defaults,omitempty"`

	// ConnectionStore receives the connection details of those resources, in place of Secrets.
	// +optional
	ConnectionStore *ConnectionStore `json:"connectionStore,omitempty"`

	// Plugin says how the Terraform provider is run for this config.
	// +optional
	Plugin PluginSettings `json:"plugin,omitzero"`
}

// PluginSettings say how the Terraform provider is run for a config.
type PluginSettings struct {
	// MaxAge is how long a process is used before a new one logs in again, such as 5m. The default is the provider's --plugin-max-age.
	// +optional
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}[hms]){1,3}$`
	MaxAge string `json:"maxAge,omitempty"`

	// CallsPerSecond limits the reads, imports and changes of all resources of this config. The default is no limit.
	// +optional
	// +kubebuilder:validation:Minimum=1
	CallsPerSecond int32 `json:"callsPerSecond,omitempty"`
}

// ClusterProviderConfigSpec adds what only cluster-scoped configs may set.
type ClusterProviderConfigSpec struct {
	ProviderConfigSpec `json:",inline"`

	// Env adds variables to the environment of the Terraform provider.
	// +optional
	Env []EnvVar `json:"env,omitempty"`

	// AllowedNamespaces lists, as globs, the namespaces that may use this config. The default is all.
	// +optional
	AllowedNamespaces []string `json:"allowedNamespaces,omitzero"`

	// DiscoveryNamespaces lists, as globs, the namespaces in which jetway discover may list all that this config reaches. The default is none.
	// +optional
	DiscoveryNamespaces []string `json:"discoveryNamespaces,omitempty"`
}

// A Default supplies optional fields that a resource leaves unset.
type Default struct {
	// Kind to which the default applies, as Kind or Kind.group. Without it, every kind that has the field.
	// +optional
	Kind string `json:"kind,omitempty"`

	// ForProvider holds the values.
	// +kubebuilder:pruning:PreserveUnknownFields
	ForProvider runtime.RawExtension `json:"forProvider"`
}

// An EnvVar is one environment variable.
type EnvVar struct {
	// Name of the variable.
	// +kubebuilder:validation:Pattern=`^[^=]+$`
	Name string `json:"name"`

	// Value of the variable.
	// +optional
	Value string `json:"value,omitempty"`

	// ValueFrom takes the value from a Secret instead.
	// +optional
	ValueFrom *EnvVarSource `json:"valueFrom,omitempty"`
}

// An EnvVarSource is where a variable's value is kept.
type EnvVarSource struct {
	// SecretKeyRef reads a key of a Secret.
	SecretKeyRef KeyReference `json:"secretKeyRef"`
}
