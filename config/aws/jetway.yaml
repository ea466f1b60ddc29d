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
  # IAM
  "aws_iam_*":
    fields:
      role: {references: {resource: aws_iam_role, attribute: name}}
      user: {references: {resource: aws_iam_user, attribute: name}}
      policy_arn: &policy
        references:
          - {resource: aws_iam_policy, attribute: arn}
          - {dataSource: aws_iam_policy, attribute: arn}
      permissions_boundary: *policy
  aws_iam_role: {externalName: {field: name}}
  aws_iam_user: {externalName: {field: name}}
  aws_iam_user_policy_attachment:
    externalName: {importId: "{{user}}/{{policy_arn}}"}

  # EC2. Terraform's names do not say which service these belong to.
  aws_vpc: {group: ec2, kind: VPC}
  aws_subnet:
    group: ec2
    kind: Subnet
    fields:
      vpc_id: &vpc
        references: [{resource: aws_vpc}, {dataSource: aws_vpc}]
  aws_internet_gateway: {group: ec2, kind: InternetGateway, fields: {vpc_id: *vpc}}
  aws_security_group: {group: ec2, kind: SecurityGroup, fields: {vpc_id: *vpc}}
  "aws_vpc_security_group_*":
    group: ec2
    fields:
      "*security_group_id": {references: {resource: aws_security_group}}
  aws_vpc_security_group_egress_rule: {kind: SecurityGroupEgressRule}
  aws_vpc_security_group_ingress_rule: {kind: SecurityGroupIngressRule}
  "aws_route*":
    group: ec2
    fields:
      gateway_id: {references: {resource: aws_internet_gateway}}
      route_table_id: {references: {resource: aws_route_table}}
      subnet_id: {references: {resource: aws_subnet}}
      vpc_id: *vpc
  aws_route: {kind: Route}
  aws_route_table: {kind: RouteTable}
  aws_route_table_association: {kind: RouteTableAssociation}

  # RDS
  "aws_db_*": {group: rds}
  aws_db_instance:
    kind: Instance
    externalName: {field: identifier}
    volatile: [latest_restorable_time]
    fields:
      db_subnet_group_name: {references: {resource: aws_db_subnet_group, attribute: name}}
      parameter_group_name: {references: {resource: aws_db_parameter_group, attribute: name}}
      vpc_security_group_ids: {references: {resource: aws_security_group}}
      monitoring_role_arn: &roleArn
        references: {resource: aws_iam_role, attribute: arn}
  aws_db_parameter_group: {kind: ParameterGroup, externalName: {field: name}}
  aws_db_subnet_group:
    kind: SubnetGroup
    externalName: {field: name}
    fields:
      subnet_ids: {references: {resource: aws_subnet}}

  # S3
  aws_s3_bucket: {externalName: {field: bucket}}
  "aws_s3_bucket_*":
    fields:
      bucket: {references: {resource: aws_s3_bucket, attribute: bucket}}

  # SNS and SQS
  aws_sns_topic:
    fields:
      "*_role_arn": *roleArn
  aws_sns_topic_subscription:
    fields:
      topic_arn: {references: {resource: aws_sns_topic, attribute: arn}}
      endpoint: {references: {resource: aws_sqs_queue, attribute: arn}}
      subscription_role_arn: *roleArn
  aws_sqs_queue_policy:
    fields:
      queue_url: {references: {resource: aws_sqs_queue, attribute: url}}

  # SSM
  aws_ssm_parameter: {externalName: {field: name}}

dataSources:
  include: [aws_caller_identity, aws_iam_policy, aws_subnets, aws_vpc]
  rules:
    aws_caller_identity: {group: sts, kind: CallerIdentityLookup}
    aws_subnets: {group: ec2, kind: SubnetsLookup}
    aws_vpc: {group: ec2, kind: VPCLookup}
