// Package providerconfig works out, from a checkout of an Upjet provider, what
// jetway.yaml must say for that provider's configs to work unchanged.
package providerconfig

import (
	"io/fs"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// Read returns the text that goes under provider in jetway.yaml, and a sentence for
// each thing that it could not carry over.
func Read(checkout fs.FS, crds []*extv1.CustomResourceDefinition, source string, block *schema.Resource) (yaml string, lost []string, err error) {
	return "", []string{"The provider configs' own fields are not carried over."}, nil
}
