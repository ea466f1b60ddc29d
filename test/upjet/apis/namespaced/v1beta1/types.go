// Package v1beta1 holds the provider configs of the namespaced kinds, and their usages.
// +kubebuilder:object:generate=true
// +groupName=peer.m.example.org
package v1beta1

import (
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xp "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/scheme"
)

var (
	GroupVersion  = schema.GroupVersion{Group: "peer.m.example.org", Version: "v1beta1"}
	SchemeBuilder = &scheme.Builder{GroupVersion: GroupVersion}
)

func init() {
	SchemeBuilder.Register(&ProviderConfig{}, &ProviderConfigList{}, &ClusterProviderConfig{}, &ClusterProviderConfigList{}, &ProviderConfigUsage{}, &ProviderConfigUsageList{})
}

type ProviderConfigSpec struct {
	Credentials ProviderCredentials `json:"credentials"`
}

type ProviderCredentials struct {
	// +kubebuilder:validation:Enum=None;Secret;InjectedIdentity;Environment;Filesystem
	Source xp.CredentialsSource `json:"source"`

	xp.CommonCredentialSelectors `json:",inline"`
}

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,provider,peer}
type ProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              ProviderConfigSpec      `json:"spec"`
	Status            xp.ProviderConfigStatus `json:"status,omitempty"`
}

func (p *ProviderConfig) GetUsers() int64                 { return p.Status.Users }
func (p *ProviderConfig) SetUsers(n int64)                { p.Status.Users = n }
func (p *ProviderConfig) SetConditions(c ...xp.Condition) { p.Status.SetConditions(c...) }

func (p *ProviderConfig) GetCondition(c xp.ConditionType) xp.Condition {
	return p.Status.GetCondition(c)
}

// +kubebuilder:object:root=true
type ProviderConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ProviderConfig `json:"items"`
}

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories={crossplane,provider,peer}
type ClusterProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              ProviderConfigSpec      `json:"spec"`
	Status            xp.ProviderConfigStatus `json:"status,omitempty"`
}

func (p *ClusterProviderConfig) GetUsers() int64                 { return p.Status.Users }
func (p *ClusterProviderConfig) SetUsers(n int64)                { p.Status.Users = n }
func (p *ClusterProviderConfig) SetConditions(c ...xp.Condition) { p.Status.SetConditions(c...) }

func (p *ClusterProviderConfig) GetCondition(c xp.ConditionType) xp.Condition {
	return p.Status.GetCondition(c)
}

// +kubebuilder:object:root=true
type ClusterProviderConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ClusterProviderConfig `json:"items"`
}

// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,provider,peer}
type ProviderConfigUsage struct {
	metav1.TypeMeta             `json:",inline"`
	metav1.ObjectMeta           `json:"metadata,omitempty"`
	xp.TypedProviderConfigUsage `json:",inline"`
}

func (u *ProviderConfigUsage) GetResourceReference() xp.TypedReference  { return u.ResourceReference }
func (u *ProviderConfigUsage) SetResourceReference(r xp.TypedReference) { u.ResourceReference = r }

func (u *ProviderConfigUsage) GetProviderConfigReference() xp.ProviderConfigReference {
	return u.ProviderConfigReference
}

func (u *ProviderConfigUsage) SetProviderConfigReference(r xp.ProviderConfigReference) {
	u.ProviderConfigReference = r
}

// +kubebuilder:object:root=true
type ProviderConfigUsageList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ProviderConfigUsage `json:"items"`
}

func (l *ProviderConfigUsageList) GetItems() (items []resource.ProviderConfigUsage) {
	for i := range l.Items {
		items = append(items, &l.Items[i])
	}
	return items
}
