# All that an application team needs of the platform. Bind it in the team's namespace.
# Grant no kind of *.m.jetway.io, nor crossplane-edit, which includes them: whoever may
# create a PostgreSQL Role acts as the shared server's superuser.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: platform-tenant
rules:
  - apiGroups: [platform.example.org]
    resources: [sqldatabases, sqlusers]
    verbs: [get, list, watch, create, update, patch, delete]
