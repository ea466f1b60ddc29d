package compat

import (
	"regexp"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// An origin is what a generated kind stands for. That of any other kind is empty.
type origin struct {
	mode          tf.Mode
	terraformType string
}

// originSentence starts the description of every resource and Lookup that Jetway has generated.
var originSentence = regexp.MustCompile(`^\w+ (manages the Terraform resource|reads the Terraform data source) ([\w-]+)\.( |$)`)

// originOf falls back on the schema's description, because Crossplane copies a
// package's schemas to the CRDs that it makes, but not their annotations.
func originOf(c *CRD) origin {
	if name := c.Annotations[apis.AnnotationTerraformType]; name != "" {
		return origin{tf.Mode(c.Annotations[apis.AnnotationTerraformMode]), name}
	}
	for _, v := range c.Spec.Versions {
		switch match := originSentence.FindStringSubmatch(schemaOf(v).Description); {
		case match == nil || !v.Storage:
		case match[1] == "manages the Terraform resource":
			return origin{tf.Managed, match[2]}
		default:
			return origin{tf.Data, match[2]}
		}
	}
	return origin{}
}
