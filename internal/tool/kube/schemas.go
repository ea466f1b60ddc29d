package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
)

// A Definition is what the API server says of a managed kind.
type Definition struct {
	// TerraformType is the type behind the kind, such as aws_vpc.
	TerraformType string
	// DataSource is true for a Lookup kind.
	DataSource bool
	// Schema is that of the whole object.
	Schema *extv1.JSONSchemaProps
}

var managedDescription = regexp.MustCompile(`^\S+ (manages the Terraform resource|reads the Terraform data source) (\S+)\.(?:\s|$)`)

// Define returns the definition of a managed kind.
func (c *Cluster) Define(ctx context.Context, kind Kind) (Definition, error) {
	s, err := c.schemaOf(ctx, kind)
	if err != nil {
		return Definition{}, err
	}
	match := managedDescription.FindStringSubmatch(s.Description)
	if match == nil {
		return Definition{}, fmt.Errorf("%s is not a managed kind of a Jetway provider", kind)
	}
	return Definition{TerraformType: match[2], DataSource: strings.HasPrefix(match[1], "reads"), Schema: s}, nil
}

// schemaOf reads a kind's CRD. For a user who may not, it reads the larger OpenAPI document, which is open to all.
func (c *Cluster) schemaOf(ctx context.Context, kind Kind) (*extv1.JSONSchemaProps, error) {
	var crd extv1.CustomResourceDefinition
	err := c.getJSON(ctx, &crd, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", kind.Plural+"."+kind.Group)
	if err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("cannot read the definition of %s: %w", kind, err)
	}
	for _, v := range crd.Spec.Versions {
		if v.Name == kind.Version && v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			return v.Schema.OpenAPIV3Schema, nil
		}
	}
	s, err := c.publishedSchema(ctx, kind.GroupVersionKind)
	if err != nil {
		return nil, fmt.Errorf("cannot read the schema of %s from its CRD or from /openapi/v3: %w", kind, err)
	}
	return s, nil
}

// publishedSchemas remembers the schemas of the OpenAPI documents that have been read.
type publishedSchemas struct {
	mu     sync.Mutex
	byKind map[schema.GroupVersionKind]json.RawMessage
}

// publishDelay is how long the OpenAPI document may lag behind a new CRD.
const publishDelay = 10 * time.Second

func (c *Cluster) publishedSchema(ctx context.Context, gvk schema.GroupVersionKind) (*extv1.JSONSchemaProps, error) {
	p := &c.published
	p.mu.Lock()
	defer p.mu.Unlock()
	deadline := time.Now().Add(publishDelay)
	err := wait.PollUntilContextCancel(ctx, 250*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		if p.byKind[gvk] == nil {
			if err := c.readPublished(ctx, gvk.GroupVersion()); err != nil && !apierrors.IsNotFound(err) {
				return false, err
			}
		}
		if p.byKind[gvk] == nil && time.Now().After(deadline) {
			return false, fmt.Errorf("the API server has not published it in %s", publishDelay)
		}
		return p.byKind[gvk] != nil, nil
	})
	if err != nil {
		return nil, err
	}
	s := &extv1.JSONSchemaProps{}
	return s, json.Unmarshal(p.byKind[gvk], s)
}

func (c *Cluster) readPublished(ctx context.Context, gv schema.GroupVersion) error {
	var document struct {
		Components struct{ Schemas map[string]json.RawMessage }
	}
	if err := c.getJSON(ctx, &document, "/openapi/v3/apis", gv.Group, gv.Version); err != nil {
		return err
	}
	if c.published.byKind == nil {
		c.published.byKind = map[schema.GroupVersionKind]json.RawMessage{}
	}
	// A schema is named like io.jetway.aws.v1alpha1.VPC.
	labels := strings.Split(gv.Group, ".")
	slices.Reverse(labels)
	for name, text := range document.Components.Schemas {
		if kind, ok := strings.CutPrefix(name, strings.Join(labels, ".")+"."+gv.Version+"."); ok {
			c.published.byKind[gv.WithKind(kind)] = text
		}
	}
	return nil
}

func (c *Cluster) getJSON(ctx context.Context, into any, path ...string) error {
	body, err := c.discovery.RESTClient().Get().AbsPath(path...).SetHeader("Accept", "application/json").Do(ctx).Raw()
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}
