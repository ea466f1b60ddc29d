apiVersion: jetway.io/v1alpha1
kind: Provider
name: kin
terraform: {source: jetway-io/sdk, version: 1.0.0}
include: [sdk_thing, sdk_link, sdk_note]
resources:
  sdk_thing: {group: store, version: v1beta2}
  sdk_note: {group: memo}
  sdk_link:
    group: net
    fields:
      target_id:
        references: [{resource: sdk_thing}]
      member_ids:
        references: [{resource: sdk_note}]
