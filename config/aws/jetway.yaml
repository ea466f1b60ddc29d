# yaml-language-server: $schema=../../jetway.schema.json
# Run `go generate ./...` after changing this file.
apiVersion: jetway.io/v1alpha1
kind: Provider
name: aws
output: ../../generated/aws

terraform:
  source: hashicorp/aws
  version: 6.46.0
  docs: none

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

# Jetway infers most references. Those below are in fields whose name does not tell.
resources:
  # IAM
  "aws_iam_*":
    fields:
      permissions_boundary:
        references:
          - {resource: aws_iam_policy, attribute: arn}
          - {dataSource: aws_iam_policy, attribute: arn}
  aws_iam_role: {externalName: {field: name}}
  aws_iam_user: {externalName: {field: name}}
  aws_iam_user_policy_attachment:
    externalName: {importId: "{{user}}/{{policy_arn}}"}

  # EC2. Terraform's names do not say which service these belong to.
  aws_vpc: {group: ec2, kind: VPC}
  aws_subnet: {group: ec2, kind: Subnet}
  aws_internet_gateway: {group: ec2, kind: InternetGateway}
  aws_security_group: {group: ec2, kind: SecurityGroup}
  "aws_vpc_security_group_*": {group: ec2}
  aws_vpc_security_group_egress_rule: {kind: SecurityGroupEgressRule}
  aws_vpc_security_group_ingress_rule: {kind: SecurityGroupIngressRule}
  "aws_route*":
    group: ec2
    fields:
      gateway_id: {references: {resource: aws_internet_gateway}}
  aws_route: {kind: Route}
  aws_route_table: {kind: RouteTable}
  aws_route_table_association: {kind: RouteTableAssociation}

  # RDS
  "aws_db_*": {group: rds}
  aws_db_instance:
    kind: Instance
    externalName: {field: identifier}
    volatile: [latest_restorable_time]
    connectionDetails: {endpoint: address, port: port, database: db_name, username: username, password: password}
  aws_db_parameter_group: {kind: ParameterGroup, externalName: {field: name}}
  aws_db_subnet_group: {kind: SubnetGroup, externalName: {field: name}}

  # S3
  aws_s3_bucket: {externalName: {field: bucket}}

  # SNS
  aws_sns_topic_subscription:
    fields:
      endpoint: {references: {resource: aws_sqs_queue, attribute: arn}}

  # SSM
  aws_ssm_parameter: {externalName: {field: name}}

dataSources:
  include: [aws_caller_identity, aws_iam_policy, aws_subnets, aws_vpc]
  rules:
    aws_caller_identity: {group: sts, kind: CallerIdentityLookup}
    aws_subnets: {group: ec2, kind: SubnetsLookup}
    aws_vpc: {group: ec2, kind: VPCLookup}
