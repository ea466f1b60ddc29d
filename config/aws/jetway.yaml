# Run `go generate ./...` after changing this file.
apiVersion: jetway.io/v1alpha1
kind: Provider
name: aws
output: ../../generated/aws

terraform:
  source: hashicorp/aws
  version: 6.46.0

api:
  group: aws.jetway.io
  version: v1alpha1
  scope: Namespaced
  grouping: Service

# The snapshot holds all of AWS, so adding a line here is all that another kind needs.
include:
  - aws_db_instance
  - aws_db_parameter_group
  - aws_db_subnet_group
  - aws_iam_access_key
  - aws_iam_policy
  - aws_iam_role
  - aws_iam_role_policy
  - aws_iam_role_policy_attachment
  - aws_iam_user
  - aws_iam_user_policy_attachment
  - aws_internet_gateway
  - aws_route
  - aws_route_table
  - aws_route_table_association
  - aws_s3_bucket
  - aws_s3_bucket_policy
  - aws_s3_bucket_public_access_block
  - aws_s3_bucket_server_side_encryption_configuration
  - aws_s3_bucket_versioning
  - aws_security_group
  - aws_sns_topic
  - aws_sns_topic_subscription
  - aws_sqs_queue
  - aws_sqs_queue_policy
  - aws_ssm_parameter
  - aws_subnet
  - aws_vpc
  - aws_vpc_security_group_egress_rule
  - aws_vpc_security_group_ingress_rule

resources:
  # Terraform's names do not say which AWS service these belong to.
  "aws_db_*": {group: rds}
  "aws_route*": {group: ec2}
  "aws_vpc_security_group_*": {group: ec2}
  aws_internet_gateway: {group: ec2, kind: InternetGateway}
  aws_route: {kind: Route}
  aws_route_table: {kind: RouteTable}
  aws_route_table_association: {kind: RouteTableAssociation}
  aws_security_group: {group: ec2, kind: SecurityGroup}
  aws_vpc: {group: ec2, kind: VPC}
  aws_vpc_security_group_egress_rule: {kind: SecurityGroupEgressRule}
  aws_vpc_security_group_ingress_rule: {kind: SecurityGroupIngressRule}
  aws_subnet:
    group: ec2
    kind: Subnet
    fields:
      vpc_id:
        references: [{resource: aws_vpc}, {dataSource: aws_vpc}]

  # These are imported by a name that the user chooses.
  aws_db_instance:
    kind: Instance
    externalName: {field: identifier}
    volatile: [latest_restorable_time]
  aws_db_parameter_group: {kind: ParameterGroup, externalName: {field: name}}
  aws_db_subnet_group: {kind: SubnetGroup, externalName: {field: name}}
  aws_iam_role: {externalName: {field: name}}
  aws_iam_user: {externalName: {field: name}}
  aws_s3_bucket: {externalName: {field: bucket}}
  aws_ssm_parameter: {externalName: {field: name}}
  aws_iam_user_policy_attachment:
    externalName: {importId: "{{user}}/{{policy_arn}}"}

  aws_sns_topic_subscription:
    fields:
      endpoint:
        references: [{resource: aws_sqs_queue, attribute: arn}]

dataSources:
  include: [aws_caller_identity, aws_iam_policy, aws_subnets, aws_vpc]
  rules:
    aws_caller_identity: {group: sts, kind: CallerIdentityLookup}
    aws_subnets: {group: ec2, kind: SubnetsLookup}
    aws_vpc: {group: ec2, kind: VPCLookup}
