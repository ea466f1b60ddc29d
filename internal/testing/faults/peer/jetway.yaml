apiVersion: jetway.io/v1alpha1
kind: Provider
name: peer
terraform: {source: jetway-io/peer, version: 1.0.0}
api: {grouping: Flat, conventions: Upjet}
resources:
  peer_account:
    externalName: {field: name}
    ownerTags: tags
  peer_alias:
    externalName: {field: name, prefix: alias/, id: "{{zone}}:alias/{{external_name}}"}
  peer_queue:
    externalName: {field: name, explicit: true}
  peer_key:
    fields:
      account:
        references: {resource: peer_account, attribute: "@external-name"}
