# Every key that jetway.yaml has.
apiVersion: jetway.io/v1alpha1
kind: Provider
name: amazon
terraform:
  source: hashicorp/aws
  version: 6.40.0
api: {group: aws.example.org, version: v1beta1, scope: Both, grouping: Flat}
docs: upstream/docs
output: ../out
include: ["aws_s3_*", aws_vpc]
exclude:
  - "*_acl"
resources:
  aws_vpc:
    group: ec2
    kind: VPC
    plural: vpcs
    version: v1beta1
    externalName:
      field: name
      importId: "{{region}}/{{name}}"
    volatile: [last_seen]
    fields:
      rule: {name: rules, shape: List, sensitive: false, companion: rotation}
      target:
        references:
          - {resource: aws_s3_bucket, attribute: arn}
          - {dataSource: aws_vpc}
  "aws_*":
    fields:
      tags_all: {omit: true}
      "*.kms_key_id": {references: []}
dataSources:
  include: [aws_vpc]
  rules:
    aws_vpc: {group: ec2}
connectionStores: [vault, vault]
provider:
  fields:
    profile: {restricted: true}
