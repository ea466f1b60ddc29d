# Watch a role that already exists, and change nothing. Its settings appear in
# status.atProvider, and deleting this object leaves the role alone.
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Role
metadata:
  name: superuser
  annotations:
    crossplane.io/external-name: postgres
spec:
  managementPolicies: [Observe]
  forProvider: {}
