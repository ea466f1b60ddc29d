# What `jetway test config/aws` runs. There is no provider config here, so the
# environment names the account and the region.
apiVersion: ec2.aws.m.jetway.io/v1alpha1
kind: VPC
metadata:
  name: main
  annotations:
    conformance.jetway.io/update: "{enableDnsHostnames: true}"
spec:
  forProvider:
    cidrBlock: 10.42.0.0/16
---
apiVersion: ec2.aws.m.jetway.io/v1alpha1
kind: Subnet
metadata:
  name: a
  annotations:
    conformance.jetway.io/update: "{tags: {tier: private}}"
spec:
  forProvider:
    vpcIdRef: {name: main}
    cidrBlock: 10.42.1.0/24
---
apiVersion: iam.aws.m.jetway.io/v1alpha1
kind: Role
metadata:
  name: jetway-conformance
  annotations:
    conformance.jetway.io/update: "{description: After the update}"
spec:
  forProvider:
    description: Before the update
    assumeRolePolicy: >-
      {"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"},"Action":"sts:AssumeRole"}]}
---
apiVersion: sns.aws.m.jetway.io/v1alpha1
kind: Topic
metadata:
  name: orders
  annotations:
    conformance.jetway.io/update: "{displayName: Orders}"
spec:
  forProvider:
    name: jetway-conformance
---
apiVersion: sts.aws.m.jetway.io/v1alpha1
kind: CallerIdentityLookup
metadata:
  name: me
spec:
  forProvider: {}
