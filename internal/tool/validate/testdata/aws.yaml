apiVersion: s3.aws.m.jetway.io/v1alpha1 # want schema apiVersion: s3.aws.m.jetway.io has no kind VPC; did you mean "ec2.aws.m.jetway.io/v1alpha1"?
kind: VPC
---
# The config of another provider, and a service that another project may serve.
{apiVersion: tls.m.jetway.io/v1alpha1, kind: ProviderConfig}
---
{apiVersion: lambda.aws.m.jetway.io/v1alpha1, kind: Function}
---
apiVersion: ec2.aws.m.jetway.io/v1alpha1
kind: SecurityGroup
metadata: {name: nested}
spec:
  forProvider:
    ingress:
      - {fromPort: 1}
      - fromPort: 2
        cidrBlock: a # want schema spec.forProvider.ingress[1].cidrBlock: unknown field; did you mean "cidrBlocks"?
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: nested}
spec:
  resources:
    - base:
        apiVersion: s3.aws.m.jetway.io/v1alpha1
        kind: BucketVersioning
        spec: {forProvider: {bucket: a}}
      patches:
        - {fromFieldPath: spec.versioning, toFieldPath: spec.forProvider.versioningConfiguration}
        - fromFieldPath: spec.status
          toFieldPath: spec.forProvider.versioningConfiguration[0].status # want schema toFieldPath: spec.forProvider.versioningConfiguration[0].status: spec.forProvider.versioningConfiguration is an object, and takes no index
    - base:
        apiVersion: s3.aws.m.jetway.io/v1alpha1
        kind: BucketVersioning
        spec:
          forProvider: {bucket: a} # want schema spec.forProvider.versioningConfiguration.status: is required
      patches:
        - {fromFieldPath: spec.mfa, toFieldPath: spec.forProvider.versioningConfiguration.mfaDelete}
        - {fromFieldPath: spec.status, toFieldPath: "metadata.annotations[example.org/status]"}
---
apiVersion: lambda.aws.m.jetway.io/v1alpha1 # want schema apiVersion: the provider has no group lambda.aws.m.jetway.io
kind: Function
metadata: {name: not-included}
spec: {forProvider: {}}
---
apiVersion: platform.aws.jetway.io/v1alpha1
kind: Network
metadata: {name: a-composite}
spec: {size: small}
