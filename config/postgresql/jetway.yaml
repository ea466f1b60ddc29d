# yaml-language-server: $schema=../../jetway.schema.json
# Run `go generate ./...` after changing this file.
apiVersion: jetway.io/v1alpha1
kind: Provider
name: postgresql
output: ../../generated/postgresql

terraform:
  source: cyrilgdn/postgresql
  version: 1.26.0
  docs: none

api:
  group: postgresql.jetway.io
  version: v1alpha1
  scope: Namespaced
  grouping: Flat

# Jetway infers the other references.
resources:
  postgresql_role:
    externalName: {field: name}
    connectionDetails: {username: name, password: password}
    fields:
      assume_role: &role
        references: [{resource: postgresql_role, attribute: name}]
  postgresql_database:
    externalName: {field: name}
  postgresql_grant:
    fields:
      role: *role
  postgresql_grant_role:
    fields:
      "*role": *role
  postgresql_user_mapping:
    fields:
      user_name: *role
  "postgresql_*":
    fields:
      "*owner": *role
