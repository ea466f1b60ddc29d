# A role that can log in, and a database that it owns. Create its password first:
#
#   kubectl create secret generic shop-owner --from-literal=password=...
#
# Edit that Secret later, and the role's password follows.
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Role
metadata:
  name: shop-owner
spec:
  forProvider:
    name: shop_owner
    login: true
    connectionLimit: 10
    passwordSecretRef:
      name: shop-owner
      key: password
---
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Database
metadata:
  name: shop
spec:
  forProvider:
    name: shop
  # The database waits until the role exists.
  valuesFrom:
    - toFieldPath: owner
      resourceRef:
        apiVersion: postgresql.m.jetway.io/v1alpha1
        kind: Role
        name: shop-owner
        fieldPath: status.atProvider.name
