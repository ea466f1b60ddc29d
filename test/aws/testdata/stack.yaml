# Nothing but inferred references ties these together. The test shuffles them.
{apiVersion: plain.m.jetway.io/v1alpha1, kind: VPC, metadata: {name: main}, spec: {forProvider: {cidrBlock: 10.20.0.0/16}}}
---
{apiVersion: plain.m.jetway.io/v1alpha1, kind: Subnet, metadata: {name: a}, spec: {forProvider: {vpcIdRef: {name: main}, cidrBlock: 10.20.1.0/24, availabilityZone: us-east-1a}}}
---
{apiVersion: plain.m.jetway.io/v1alpha1, kind: Subnet, metadata: {name: b}, spec: {forProvider: {vpcIdSelector: {}, cidrBlock: 10.20.2.0/24, availabilityZone: us-east-1b}}}
---
{apiVersion: plain.m.jetway.io/v1alpha1, kind: SecurityGroup, metadata: {name: web}, spec: {forProvider: {name: inferred-web, vpcIdRef: {name: main}}}}
---
apiVersion: plain.m.jetway.io/v1alpha1
kind: SecurityGroup
metadata: {name: data}
spec:
  forProvider:
    name: inferred-data
    vpcIdRef: {name: main}
    ingress: [{protocol: tcp, fromPort: 5432, toPort: 5432, securityGroupRefs: [{name: web}]}]
---
{apiVersion: plain.m.jetway.io/v1alpha1, kind: DBSubnetGroup, metadata: {name: data}, spec: {forProvider: {name: inferred, subnetIdRefs: [{name: b}, {name: a}]}}}
---
apiVersion: plain.m.jetway.io/v1alpha1
kind: IAMRole
metadata: {name: worker}
spec:
  forProvider:
    name: inferred-worker
    assumeRolePolicy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"events.amazonaws.com"},"Action":"sts:AssumeRole"}]}'
---
apiVersion: plain.m.jetway.io/v1alpha1
kind: IAMPolicy
metadata: {name: read}
spec:
  forProvider:
    name: inferred-read
    policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}'
---
{apiVersion: plain.m.jetway.io/v1alpha1, kind: IAMRolePolicyAttachment, metadata: {name: read}, spec: {forProvider: {roleRef: {name: worker}, policyArnRef: {name: read}}}}
---
{apiVersion: plain.m.jetway.io/v1alpha1, kind: CloudwatchEventRule, metadata: {name: tick}, spec: {forProvider: {name: inferred, scheduleExpression: rate(1 hour), roleArnRef: {name: worker}}}}
---
{apiVersion: plain.m.jetway.io/v1alpha1, kind: KMSKey, metadata: {name: logs}, spec: {forProvider: {description: inferred}}}
---
{apiVersion: plain.m.jetway.io/v1alpha1, kind: CloudwatchLogGroup, metadata: {name: logs}, spec: {forProvider: {name: inferred, kmsKeyIdRef: {name: logs}}}}
---
{apiVersion: plain.m.jetway.io/v1alpha1, kind: SQSQueue, metadata: {name: uploads}, spec: {forProvider: {name: inferred-uploads}}}
---
apiVersion: plain.m.jetway.io/v1alpha1
kind: SQSQueuePolicy
metadata: {name: uploads}
spec:
  forProvider:
    queueUrlRef: {name: uploads}
    policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"events.amazonaws.com"},"Action":"sqs:SendMessage","Resource":"*"}]}'
---
{apiVersion: plain.m.jetway.io/v1alpha1, kind: S3Bucket, metadata: {name: uploads}, spec: {forProvider: {bucket: inferred-uploads}}}
---
apiVersion: plain.m.jetway.io/v1alpha1
kind: S3BucketNotification
metadata: {name: uploads}
spec:
  forProvider:
    bucketRef: {name: uploads}
    queue: [{queueArnRef: {name: uploads}, events: ["s3:ObjectCreated:*"]}]
