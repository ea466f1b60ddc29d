package adopt

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// An Object is an object of any generated kind, in either scope.
type Object struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              Spec `json:"spec"`
}

// A Spec is the spec of an [Object].
type Spec struct {
	ManagementPolicies xpv2.ManagementPolicies `json:"managementPolicies"`
	ProviderConfigRef  ObjectRef               `json:"providerConfigRef"`
	ForProvider        tf.Object               `json:"forProvider"`
	InitProvider       tf.Object               `json:"initProvider,omitempty"`
	ValuesFrom         []apis.ValueFrom        `json:"valuesFrom,omitempty"`
	Lifecycle          apis.Lifecycle          `json:"lifecycle,omitzero"`
	ConnectionSecret   ObjectRef               `json:"writeConnectionSecretToRef,omitzero"`
}

// An ObjectRef names a provider config or a Secret.
type ObjectRef struct {
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// A Choice is what a spec sets, in Terraform's terms.
type Choice struct {
	// Enforced goes to forProvider, and Initial to initProvider.
	Enforced tf.Object `json:"enforced"`
	Initial  tf.Object `json:"initial,omitempty"`
	// Ignored goes to ignoreChanges.
	Ignored []tf.Path `json:"ignored,omitempty"`
}

// Choice returns the arguments that are set.
func (as *Arguments) Choice() Choice {
	return Choice{
		Enforced: as.configuration(func(a *argument) bool { return !a.initial }),
		Initial:  as.configuration(func(a *argument) bool { return a.initial }),
		Ignored:  slices.Clone(as.ignored),
	}
}

// Object returns the resource's object, which only observes, and the data of the Secret that its spec names.
func (r *Resource) Object(namespace string, c Choice, links *Links) (Object, map[string][]byte) {
	w := &specWriter{Resource: r, links: links, secrets: map[string][]byte{}}
	return Object{
		TypeMeta:   metav1.TypeMeta{APIVersion: r.Kind.GroupVersion().String(), Kind: r.Kind.Kind},
		ObjectMeta: metav1.ObjectMeta{Name: r.Name, Namespace: namespace},
		Spec:       w.spec(c),
	}, w.secrets
}

func (w *specWriter) spec(c Choice) Spec {
	r, root, ignored := w.Resource, w.Descriptor.Root, slices.Clip(c.Ignored)
	s := Spec{
		ManagementPolicies: xpv2.ManagementPolicies{xpv2.ManagementActionObserve},
		ProviderConfigRef:  ObjectRef{Name: r.Config.Name},
		ForProvider:        w.object(root, c.Enforced, nil, false),
	}
	// valuesFrom is enforced, wherever the rest of the argument is.
	enforced := len(w.valuesFrom)
	s.InitProvider = w.object(root, c.Initial, nil, false)
	s.ValuesFrom = w.valuesFrom
	for _, entry := range s.ValuesFrom[enforced:] {
		path, _, _ := convert.ParsePath(root, entry.ToFieldPath, "") // It was spelled from a path.
		ignored = append(ignored, path[:1])
		if name := r.Field(path[:1]); s.InitProvider[name] != nil {
			s.ForProvider[name] = s.InitProvider[name]
			delete(s.InitProvider, name)
		}
	}
	for _, path := range ignored {
		s.Lifecycle.IgnoreChanges = append(s.Lifecycle.IgnoreChanges, r.Field(path))
	}
	slices.Sort(s.Lifecycle.IgnoreChanges)
	s.Lifecycle.IgnoreChanges = slices.Compact(s.Lifecycle.IgnoreChanges)

	if r.Kind.Namespaced {
		s.ProviderConfigRef.Kind = r.Config.Kind
	}
	if r.hasSecretOutput() {
		s.ConnectionSecret = ObjectRef{Namespace: r.SecretNamespace, Name: "connection." + r.SecretName}
	}
	return s
}

// hasSecretOutput reports whether the provider made a secret, which only a connection Secret would show.
func (r *Resource) hasSecretOutput() (has bool) {
	convert.Walk(r.Descriptor.Root, r.Values, func(n convert.Node) bool {
		has = has || n.Field != nil && n.Field.Sensitive && !n.Field.Input() && !isZero(n.Value)
		return !has
	})
	return has
}
