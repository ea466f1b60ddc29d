// Command provider runs Upjet's generated controllers, and Crossplane's for the provider configs.
package main

import (
	"io"
	"log"
	"time"

	xpcontroller "github.com/crossplane/crossplane-runtime/v2/pkg/controller"
	"github.com/crossplane/crossplane-runtime/v2/pkg/feature"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/ratelimiter"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/providerconfig"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	tjcontroller "github.com/crossplane/upjet/v2/pkg/controller"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	clusterapis "example.org/provider-peer/apis/cluster"
	cluster "example.org/provider-peer/apis/cluster/v1beta1"
	namespacedapis "example.org/provider-peer/apis/namespaced"
	namespaced "example.org/provider-peer/apis/namespaced/v1beta1"
	"example.org/provider-peer/config"
	"example.org/provider-peer/internal/clients"
	clustercontrollers "example.org/provider-peer/internal/controller/cluster"
	namespacedcontrollers "example.org/provider-peer/internal/controller/namespaced"
	"example.org/provider-peer/internal/features"
)

func main() {
	log.SetOutput(io.Discard)
	ctrl.SetLogger(zap.New())
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	check(err)
	check(clusterapis.AddToScheme(mgr.GetScheme()))
	check(namespacedapis.AddToScheme(mgr.GetScheme()))

	logger := logging.NewLogrLogger(ctrl.Log)
	o := tjcontroller.Options{
		Options: xpcontroller.Options{
			Logger: logger, GlobalRateLimiter: ratelimiter.NewGlobal(100), PollInterval: 2 * time.Second, MaxConcurrentReconciles: 4, Features: &feature.Flags{},
		},
		Provider: config.GetProvider(), SetupFn: clients.Setup, OperationTrackerStore: tjcontroller.NewOperationStore(logger),
	}
	o.Features.Enable(features.EnableBetaManagementPolicies)
	check(clustercontrollers.Setup(mgr, o))
	o.Provider = config.GetProviderNamespaced()
	check(namespacedcontrollers.Setup(mgr, o))

	check(ctrl.NewControllerManagedBy(mgr).Named("cluster-configs").For(&cluster.ProviderConfig{}).
		Watches(&cluster.ProviderConfigUsage{}, &resource.EnqueueRequestForProviderConfig{}).
		Complete(providerconfig.NewReconciler(mgr, configKinds(cluster.GroupVersion, "ProviderConfig"))))
	check(ctrl.NewControllerManagedBy(mgr).Named("namespaced-configs").For(&namespaced.ClusterProviderConfig{}).
		Watches(&namespaced.ProviderConfigUsage{}, &resource.EnqueueRequestForProviderConfig{Kind: "ClusterProviderConfig"}).
		Complete(providerconfig.NewReconciler(mgr, configKinds(namespaced.GroupVersion, "ClusterProviderConfig"))))
	check(mgr.Start(ctrl.SetupSignalHandler()))
}

func configKinds(gv schema.GroupVersion, kind string) resource.ProviderConfigKinds {
	return resource.ProviderConfigKinds{Config: gv.WithKind(kind), Usage: gv.WithKind("ProviderConfigUsage"), UsageList: gv.WithKind("ProviderConfigUsageList")}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
