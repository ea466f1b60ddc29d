apiVersion: jetway.io/v1alpha1
kind: Provider
name: fw
terraform: {source: jetway-io/fw, version: 1.0.0}
api: {grouping: Flat}
resources:
  fw_account:
    externalName: {field: name}
  fw_login:
    fields:
      seed: {companion: rotation}
  fw_shape:
    fields:
      "*.item_name": {references: {resource: fw_thing}}
      whole: {references: {resource: fw_shape}}
