# Run `go generate ./...` after changing this file.
apiVersion: jetway.io/v1alpha1
kind: Provider
name: postgresql
output: ../../generated/postgresql

terraform:
  source: cyrilgdn/postgresql
  version: 1.26.0

api:
  group: postgresql.jetway.io
  version: v1alpha1
  scope: Namespaced
  grouping: Flat

resources:
  postgresql_role:
    externalName: {field: name}
    fields:
      roles: &role
        references: [{resource: postgresql_role, attribute: name}]
      assume_role: *role
  postgresql_database:
    externalName: {field: name}
  postgresql_grant_role:
    fields:
      grant_role: *role
  postgresql_schema:
    fields:
      policy.role: *role
  postgresql_server:
    fields:
      server_owner: *role
  postgresql_user_mapping:
    fields:
      user_name: *role
      server_name:
        references: [{resource: postgresql_server, attribute: server_name}]
  "postgresql_*":
    fields:
      owner: *role
      role: *role
      database: &database
        references: [{resource: postgresql_database, attribute: name}]
      schema:
        references: [{resource: postgresql_schema, attribute: name}]

dataSources:
  rules:
    "postgresql_*":
      fields:
        database: *database
