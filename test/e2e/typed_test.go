package e2e

import (
	"context"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	randomapis "github.com/jetway-io/jetway/generated/random/apis"
	randomv1 "github.com/jetway-io/jetway/generated/random/apis/namespaced/v1alpha1"
	randomtypes "github.com/jetway-io/jetway/generated/random/apis/shared/v1alpha1"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/pkg/apis"
)

// TestTypedClient uses the generated Go API as another controller would.
func TestTypedClient(t *testing.T) {
	e, ctx := shared(t, random), context.Background()
	scheme := runtime.NewScheme()
	check.Must(e, randomapis.AddToScheme(scheme))
	c, err := client.New(e.cluster.Config, client.Options{Scheme: scheme})
	check.Must(e, err)

	const exact = 1<<53 + 1 // A float64 cannot hold it.
	integer := &randomv1.Integer{ObjectMeta: metav1.ObjectMeta{Namespace: e.ns, Name: "a"}}
	integer.Spec.ForProvider = randomtypes.IntegerParameters{Min: apis.Int(exact), Max: apis.Int(exact)}
	integer.SetProviderConfigReference(&xpv2.ProviderConfigReference{Kind: "ProviderConfig", Name: "default"})
	check.Must(e, c.Create(ctx, integer))
	o := e.object("Integer", "a").AwaitReady()

	var list randomv1.IntegerList
	check.Must(e, c.List(ctx, &list, client.InNamespace(e.ns)))
	check.Equal(e, "the number of items", len(list.Items), 1)
	got := list.Items[0]
	check.Equal(e, "the result", got.Status.AtProvider.Result, apis.Int(exact))
	check.Equal(e, "the spec", got.Spec, integer.Spec)
	check.Equal(e, "Ready", got.GetCondition(xpv2.TypeReady).Status, corev1.ConditionTrue)
	check.Equal(e, "the reason of Applied", got.GetCondition(apis.TypeApplied).Reason, apis.ReasonApplied)

	check.Must(e, c.Delete(ctx, integer))
	o.AwaitGone()
}
