# How the provider reaches PostgreSQL. Create the Secret first:
#
#   kubectl -n jetway-system create secret generic postgres --from-literal=password=...
#
# Resources use the ClusterProviderConfig named default unless they name another.
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: ClusterProviderConfig
metadata:
  name: default
spec:
  config:
    host: 127.0.0.1
    port: 5432
    username: postgres
    passwordSecretRef:
      namespace: jetway-system
      name: postgres
      key: password
    sslmode: disable # Only for a server on the same machine.
