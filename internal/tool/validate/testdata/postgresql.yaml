apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Role
metadata:
  name: Shop # want schema metadata.name: Invalid value: "Shop"
  lables: {} # want schema metadata.lables: unknown field; did you mean "labels"?
spec:
  login: true # want schema spec.login: unknown field; it belongs under forProvider
  forProvider:
    connection_limit: 1 # want schema spec.forProvider.connection_limit: unknown field; did you mean "connectionLimit"?
    password: plain # want schema spec.forProvider.password: unknown field; the value is sensitive, so put it in a Secret and set passwordSecretRef
    name: no # want schema spec.forProvider.name: must be of type string
    roles:
      - a
      - 1 # want schema spec.forProvider.roles[1]: must be of type string
    superuser: true
    superuser: false # want syntax spec.forProvider.superuser: is already set on line 15
  lifecycle:
    replace: Always # want schema spec.lifecycle.replace: Unsupported value: "Always"
---
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Grant
metadata:
  name: rules
  labels:
    example.org/tier: 1 # want schema metadata.labels[example.org/tier]: must be a string
spec:
  forProvider: # want schema spec.forProvider.privileges: is required
    databaseRef: {name: shop}
    objectType: table
  valuesFrom:
    - toFieldPath: role # want schema spec.valuesFrom[0]: set exactly one of
---
# Values that only a cluster knows are passed over, and the rest are checked.
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Grant
metadata: {name: provider}
spec:
  forProvider:
    databaseRef: {name: shop}
    roleSelector: {}
  initProvider:
    objectType: tabel # want provider spec.initProvider.objectType: expected object_type to be one of
  valuesFrom:
    - {toFieldPath: privileges, configMapKeyRef: {name: a, key: b}}
---
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Grant
metadata: {name: unknown}
spec:
  forProvider: {database: a, role: b, privileges: []}
  valuesFrom:
    - {toFieldPath: objectType, secretKeyRef: {name: a, key: b}}
---
# A whole block may be unknown too.
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Function
metadata: {name: unknown}
spec:
  forProvider: {name: a, body: b}
  valuesFrom:
    - {toFieldPath: arg, configMapKeyRef: {name: a, key: b}}
---
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Grant
metadata: {name: observer}
spec:
  managementPolicies: [Observe]
  forProvider: {}
---
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Role
metadata: {name: runtime}
spec:
  managementPolicies: [Create] # want runtime spec.managementPolicies: is set to a value([Create]) which is not supported
  forProvider:
    passwordSecretRef: {name: a} # want runtime spec.forProvider.passwordSecretRef.key: is required
  valuesFrom:
    - {toFieldPath: logon, configMapKeyRef: {name: a, key: b}} # want runtime spec.valuesFrom[0].toFieldPath: "logon" names no input
  lifecycle:
    ignoreChanges:
      - login.x # want runtime spec.lifecycle.ignoreChanges[0]: "login.x" goes on beyond a bool
---
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: default}
spec:
  config:
    passwordSecretRef: {namespace: a, name: a, key: b}
    scheme: mysql # want provider spec.config.scheme: expected scheme to be one of
---
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Databse # want schema kind: postgresql.m.jetway.io has no kind "Databse"; did you mean "Database"?
---
apiVersion: postgresql.m.jetway.io/v1beta1 # want schema apiVersion: Database is not served at version "v1beta1"; did you mean "postgresql.m.jetway.io/v1alpha1"?
kind: Database
---
apiVersion: postgresql.jetway.io/v1alpha1 # want schema apiVersion: postgresql.jetway.io has no kind Database; did you mean "postgresql.m.jetway.io/v1alpha1"?
kind: Database
---
kind: Database # want schema apiVersion: is required
---
a: b
 c: d # want syntax : invalid YAML: mapping values are not allowed
---
# Foreign kinds, with names like ours.
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, nonsense: true}
---
{apiVersion: postgresql.sql.crossplane.io/v1alpha1, kind: Database, nonsense: true}
---
replicas: 3
