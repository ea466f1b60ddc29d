# What `jetway test config/postgresql` runs. There is no provider config here, so
# PGHOST, PGPORT, PGUSER, PGPASSWORD and PGSSLMODE name the server.
apiVersion: v1
kind: Secret
metadata:
  name: conformance-owner
stringData:
  password: for-a-role-that-cannot-log-in
---
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Role
metadata:
  name: owner
  annotations:
    conformance.jetway.io/update: "{connectionLimit: 20}"
spec:
  forProvider:
    name: conformance_owner
    connectionLimit: 10
    passwordSecretRef: {name: conformance-owner, key: password}
  writeConnectionSecretToRef: {name: owner-login}
---
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Database
metadata:
  name: shop
  annotations:
    conformance.jetway.io/update: "{connectionLimit: 50}"
spec:
  forProvider:
    name: conformance_shop
    ownerRef: {name: owner}
---
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Schema
metadata:
  name: orders
  annotations:
    conformance.jetway.io/import-ignore: dropCascade, ifNotExists
spec:
  forProvider:
    name: orders
    databaseRef: {name: shop}
    ownerRef: {name: owner}
---
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Grant
metadata:
  name: public
  annotations:
    conformance.jetway.io/update: "{privileges: [CONNECT, TEMPORARY]}"
spec:
  forProvider:
    databaseRef: {name: shop}
    role: public
    objectType: database
    privileges: [CONNECT]
