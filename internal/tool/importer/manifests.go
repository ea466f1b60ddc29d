package importer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// unknownRelease is recorded as the version of the Terraform provider, which a
// state file does not name. It sends the state through the provider's upgraders.
const unknownRelease = "unknown"

// A managedResource is an object of any generated kind, in either scope.
type managedResource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              managedSpec `json:"spec"`
}

type managedSpec struct {
	ManagementPolicies xpv2.ManagementPolicies `json:"managementPolicies"`
	ProviderConfigRef  objectRef               `json:"providerConfigRef"`
	ForProvider        tf.Object               `json:"forProvider"`
	InitProvider       tf.Object               `json:"initProvider,omitempty"`
	ValuesFrom         []apis.ValueFrom        `json:"valuesFrom,omitempty"`
	Lifecycle          apis.Lifecycle          `json:"lifecycle,omitzero"`
	ConnectionSecret   objectRef               `json:"writeConnectionSecretToRef,omitzero"`
}

type objectRef struct {
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

var secretType = metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}

// documents returns a resource's state Secret, the Secret of its arguments if it has any, and its object.
func (im *importer) documents(ctx context.Context, r *resource, links *links) ([]byte, error) {
	as := newArguments(r, links)
	if err := as.choose(ctx, im.Plugin); err != nil {
		return nil, fmt.Errorf("cannot ask the Terraform provider: %w", err)
	}
	w := &specWriter{resource: r, links: links, secrets: map[string][]byte{}}
	if !r.kind.Namespaced {
		w.secretNamespace = im.Namespace
	}
	object := managedResource{
		TypeMeta:   metav1.TypeMeta{APIVersion: r.kind.APIVersion(), Kind: r.kind.Kind},
		ObjectMeta: metav1.ObjectMeta{Name: r.name, Namespace: im.key(r).Namespace, Annotations: map[string]string{apis.AnnotationStateID: im.stateID(r)}},
		Spec:       im.spec(as, w),
	}
	seed, err := im.seed(r)
	if err != nil {
		return nil, err
	}
	out, err := appendDocument(nil, "The state of "+r.address, seed)
	if err == nil && len(w.secrets) > 0 {
		secret := &corev1.Secret{TypeMeta: secretType, ObjectMeta: metav1.ObjectMeta{Name: r.secretName(), Namespace: im.Namespace}, Data: w.secrets}
		out, err = appendDocument(out, "The sensitive arguments of "+r.address, secret)
	}
	if err != nil {
		return nil, err
	}
	return appendDocument(out, r.address, object)
}

func (im *importer) spec(as *arguments, w *specWriter) managedSpec {
	r, root := as.resource, as.descriptor.Root
	s := managedSpec{
		ManagementPolicies: im.policies(r),
		ProviderConfigRef:  objectRef{Name: r.config.Name},
		ForProvider:        w.object(root, as.configuration(func(a *argument) bool { return !a.initial }), nil, false),
	}
	// valuesFrom is enforced, wherever the rest of the argument is.
	enforced := len(w.valuesFrom)
	s.InitProvider = w.object(root, as.configuration(func(a *argument) bool { return a.initial }), nil, false)
	s.ValuesFrom = w.valuesFrom
	for _, entry := range s.ValuesFrom[enforced:] {
		path, _, _ := convert.ParsePath(root, entry.ToFieldPath, "") // It was spelled from a path.
		as.ignore(path[:1])
		if name := r.field(path[:1]); s.InitProvider[name] != nil {
			s.ForProvider[name] = s.InitProvider[name]
			delete(s.InitProvider, name)
		}
	}
	for _, path := range as.ignored {
		s.Lifecycle.IgnoreChanges = append(s.Lifecycle.IgnoreChanges, r.field(path))
	}
	slices.Sort(s.Lifecycle.IgnoreChanges)
	s.Lifecycle.IgnoreChanges = slices.Compact(s.Lifecycle.IgnoreChanges)

	if r.kind.Namespaced {
		s.ProviderConfigRef.Kind = r.config.Kind
	}
	if r.hasSecretOutput() {
		s.ConnectionSecret = objectRef{Namespace: w.secretNamespace, Name: "connection." + r.secretName()}
	}
	return s
}

// hasSecretOutput reports whether the provider made a secret, which only a connection Secret would show.
func (r *resource) hasSecretOutput() (has bool) {
	convert.Walk(r.descriptor.Root, r.values, func(n convert.Node) bool {
		has = has || n.Field != nil && n.Field.Sensitive && !n.Field.Input() && !isZero(n.Value)
		return !has
	})
	return has
}

// stateID is the same in each import of one state. Its lineage is random.
func (im *importer) stateID(r *resource) string {
	return digest("id", im.state.Lineage, r.address, im.key(r).String())
}

func (im *importer) seed(r *resource) (*corev1.Secret, error) {
	i := r.instance
	// The same state gives the same bytes, however its file is laid out.
	decoded, _ := tf.DecodeJSON(i.Attributes) // It is a part of a document that was decoded.
	attributes, err := json.Marshal(decoded)
	if err != nil {
		return nil, err
	}
	if string(i.Identity) == "null" {
		i.Identity = nil
	}
	bound, _ := convert.Text(r.values[r.descriptor.NameField])
	secret, err := state.Seed(im.API.Config.Name, im.key(r), &state.Record{
		ID: im.stateID(r), Salt: digest("salt", im.state.Lineage, r.address, string(attributes)), Config: r.config,
		Seeded: im.state.Serial + 1, Unconfirmed: true, ExternalName: r.externalName(), BoundName: bound, SecretPatterns: r.secretPatterns(),
		Instance: &tf.Instance{
			ProviderVersion: unknownRelease, SchemaVersion: i.SchemaVersion, Attributes: attributes, Private: i.Private,
			Identity: i.Identity, IdentityVersion: i.IdentityVersion, Tainted: i.Status == "tainted",
		},
	})
	if err != nil {
		return nil, err
	}
	secret.TypeMeta, secret.Namespace = secretType, im.ProviderNamespace
	return secret, nil
}
