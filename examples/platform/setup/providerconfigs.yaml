# Apply this once the providers are healthy. Create the shared server's Secret first:
#
#   kubectl -n crossplane-system create secret generic shared-postgres --from-literal=password=...
#
# For RDS, add a ClusterProviderConfig named default in aws.m.jetway.io, with your
# region and credentials.
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: ClusterProviderConfig
metadata:
  name: default
spec:
  config:
    host: postgres.platform.svc
    port: 5432
    username: postgres
    passwordSecretRef:
      namespace: crossplane-system
      name: shared-postgres
      key: password
    sslmode: require
---
apiVersion: random.m.jetway.io/v1alpha1
kind: ClusterProviderConfig
metadata:
  name: default
spec: {}
