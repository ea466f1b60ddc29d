package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// An Object is an object with its kind.
type Object struct {
	Kind Kind
	*unstructured.Unstructured
}

// Ref returns KIND/NAME, as kubectl and [Cluster.Get] take it.
func (o Object) Ref() string { return o.Kind.String() + "/" + o.GetName() }

// Get reads the object that KIND/NAME names, in the selected namespace. If KIND
// stands for several of the kinds, only one of those may have such an object.
func (c *Cluster) Get(ctx context.Context, kinds Kinds, ref string) (Object, error) {
	kindName, name, _ := strings.Cut(ref, "/")
	if kindName == "" || name == "" || strings.Contains(name, "/") {
		return Object{}, fmt.Errorf("%q is not KIND/NAME", ref)
	}
	candidates, err := kinds.Match(kindName)
	if err != nil {
		return Object{}, err
	}
	var found Object
	var having Kinds
	var missing, forbidden error
	for _, kind := range candidates {
		switch u, err := c.Resource(kind, c.Namespace).Get(ctx, name, metav1.GetOptions{}); {
		case err == nil:
			found, having = Object{kind, u}, append(having, kind)
		case apierrors.IsNotFound(err) && kind.Namespaced:
			missing = fmt.Errorf("%w in the namespace %s", err, c.Namespace)
		case apierrors.IsNotFound(err):
			missing = cmp.Or(missing, err)
		case apierrors.IsForbidden(err):
			if forbidden == nil || kind.Namespaced {
				forbidden = err
			}
		default:
			return Object{}, fmt.Errorf("cannot read %s/%s: %w", kind, name, err)
		}
	}
	switch len(having) {
	case 0:
		return Object{}, cmp.Or(missing, forbidden)
	case 1:
		return found, nil
	}
	return Object{}, having.ambiguous(ref)
}

// A Listing is the objects of some kinds, in the order of the kinds, then by namespace and name.
type Listing struct {
	Objects []Object
	// Forbidden are the kinds that the user may not list. A command must not take them to be empty.
	Forbidden Kinds
}

// List returns the objects that the flags select. Those of cluster-scoped kinds are
// among them whatever the namespace, as with kubectl.
func (c *Cluster) List(ctx context.Context, kinds Kinds) (Listing, error) {
	lists, forbidden := make([][]Object, len(kinds)), make([]bool, len(kinds))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(parallelCalls)
	for i, kind := range kinds {
		g.Go(func() (err error) {
			lists[i], _, err = c.ListKind(ctx, kind)
			if forbidden[i] = apierrors.IsForbidden(err); forbidden[i] {
				return nil
			}
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return Listing{}, err
	}
	listing := Listing{Objects: slices.Concat(lists...)}
	for i, kind := range kinds {
		if forbidden[i] {
			listing.Forbidden = append(listing.Forbidden, kind)
		}
	}
	return listing, nil
}

const pageSize = 500

// ListKind is [Cluster.List] for one kind. A watch may go on from the resource version.
func (c *Cluster) ListKind(ctx context.Context, kind Kind) (objects []Object, resourceVersion string, err error) {
	options := metav1.ListOptions{LabelSelector: c.Selector.String(), Limit: pageSize}
	for {
		page, err := c.Selected(kind).List(ctx, options)
		if err != nil {
			return nil, "", fmt.Errorf("cannot list %s: %w", kind, err)
		}
		for i := range page.Items {
			objects = append(objects, Object{kind, &page.Items[i]})
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			slices.SortFunc(objects, func(a, b Object) int {
				return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
			})
			return objects, page.GetResourceVersion(), nil
		}
	}
}
