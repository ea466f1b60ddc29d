package importer

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/resource/adopt"
	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
	"github.com/jetway-io/jetway/internal/tool/manifest"
	"github.com/jetway-io/jetway/pkg/apis"
)

// unknownRelease is recorded as the version of the Terraform provider, which a
// state file does not name. It sends the state through the provider's upgraders.
const unknownRelease = "unknown"

var secretType = metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}

// documents returns a resource's state Secret, the Secret of its arguments if it has any, and its object.
func (im *importer) documents(ctx context.Context, r *resource, links *adopt.Links) ([]byte, error) {
	as, err := im.choose(ctx, r, links)
	if err != nil {
		return nil, fmt.Errorf("cannot ask the Terraform provider: %w", err)
	}
	object, secrets := r.Object(im.key(r).Namespace, as.Choice(), links)
	object.Annotations, object.Spec.ManagementPolicies = map[string]string{apis.AnnotationStateID: im.stateID(r)}, im.policies(r)
	seed, err := im.seed(r)
	if err != nil {
		return nil, err
	}
	out, err := manifest.Append(nil, "The state of "+r.address, seed)
	if err == nil && len(secrets) > 0 {
		secret := &corev1.Secret{TypeMeta: secretType, ObjectMeta: metav1.ObjectMeta{Name: r.SecretName, Namespace: im.Namespace}, Data: secrets}
		out, err = manifest.Append(out, "The sensitive arguments of "+r.address, secret)
	}
	if err != nil {
		return nil, err
	}
	return manifest.Append(out, r.address, object)
}

// choose decides which arguments the spec sets, and notes what keeps it from describing the resource.
func (im *importer) choose(ctx context.Context, r *resource, links *adopt.Links) (*adopt.Arguments, error) {
	var validate adopt.Validator
	if im.Plugin != nil {
		validate = func(values tf.Object) (protocol.Problems, error) {
			return im.Plugin.Validate(ctx, tf.Managed, r.Descriptor.Type, values)
		}
	}
	as, err := adopt.Choose(&r.Resource, links, validate)
	switch {
	case err != nil:
		return nil, err
	case as.Missing != "":
		r.ObserveOnly = true
		r.Notef("the state has no value for %s, which is required, so it is only observed", as.Missing)
	case as.Invalid:
		r.ObserveOnly = true
		r.Notef("the Terraform provider accepts no configuration that the state can give, so it is only observed; `jetway validate` says why")
	}
	if as.Refused != "" {
		r.Notef("the Terraform provider refuses what the state has for %s, so that is in ignoreChanges", as.Refused)
	}
	return as, nil
}

// externalName is the one that the runtime would have given the resource.
func (r *resource) externalName() string {
	values, _ := convert.Clone(r.Values, r.SecretPatterns()...).(tf.Object)
	if id := convert.ImportID(r.Descriptor, values); id != "" {
		return id
	}
	return r.Public("id")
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
	bound, _ := convert.Text(r.Values[r.Descriptor.NameField])
	secret, err := state.Seed(im.API.Config.Name, im.key(r), &state.Record{
		ID: im.stateID(r), Salt: digest("salt", im.state.Lineage, r.address, string(attributes)), Config: r.Config,
		Seeded: im.state.Serial + 1, Unconfirmed: true, ExternalName: r.externalName(), BoundName: bound, SecretPatterns: r.SecretPatterns(),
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
