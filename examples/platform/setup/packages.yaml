# What the platform runs on. Build the three providers with `jetway package`, push
# them, and put your registry in place of registry.example.org.
apiVersion: pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-patch-and-transform
spec:
  package: xpkg.crossplane.io/crossplane-contrib/function-patch-and-transform:v0.11.3
---
# A ServiceAccount with a fixed name, to which further roles can be bound.
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: provider-postgresql
spec:
  serviceAccountTemplate:
    metadata:
      name: provider-postgresql
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: provider-postgresql
spec:
  package: registry.example.org/platform/provider-postgresql:v0.2.0
  runtimeConfigRef:
    name: provider-postgresql
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: provider-random
spec:
  package: registry.example.org/platform/provider-random:v0.2.0
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: provider-aws
spec:
  package: registry.example.org/platform/provider-aws:v0.2.0
---
# Only these kinds get a CRD and a watch.
apiVersion: apiextensions.crossplane.io/v1alpha1
kind: ManagedResourceActivationPolicy
metadata:
  name: platform
spec:
  activate:
    - databases.postgresql.m.jetway.io
    - defaultprivileges.postgresql.m.jetway.io
    - grants.postgresql.m.jetway.io
    - roles.postgresql.m.jetway.io
    - passwords.random.m.jetway.io
    - instances.rds.aws.m.jetway.io
