apiVersion: jetway.io/v1alpha1
kind: Provider
name: sdk
terraform: {source: jetway-io/sdk, version: 1.0.0}
api: {scope: Both, grouping: Flat}
connectionStores: [vault]
provider:
  fields:
    profile: {restricted: true}
    api_path: {restricted: false}
resources:
  sdk_account:
    externalName: {field: name}
    connectionDetails: {username: name, password: password, endpoint: value, port: size}
  sdk_bucket:
    externalName: {field: name}
  sdk_grant:
    externalName: {importId: "{{zone}}/{{name}}"}
  sdk_note:
    volatile: [read_at]
  sdk_link:
    fields:
      target_id:
        references: [{resource: sdk_thing}, {resource: sdk_link}, {dataSource: sdk_thing}]
      member_ids:
        references: [{resource: sdk_note}]
