# An RDS instance of its own, in the account's default VPC.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: sqldatabase-rds
  labels:
    platform.example.org/backend: rds
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1alpha1
    kind: SQLDatabase
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        # A short name that is valid in SQL and on RDS. Replace the salt once, with a secret of this cluster's.
        environment:
          patches:
            - type: CombineFromComposite
              combine:
                strategy: string
                variables: [{fromFieldPath: metadata.namespace}, {fromFieldPath: metadata.name}]
                string: {fmt: "SALT/%s/%s"}
              toFieldPath: id
              transforms:
                - {type: string, string: {type: Convert, convert: ToSha256}}
                - {type: string, string: {type: Format, fmt: "db%.20s"}}
        resources:
          - name: password
            base:
              apiVersion: random.m.jetway.io/v1alpha1
              kind: Password
              spec:
                forProvider: {length: 32, special: false}
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.writeConnectionSecretToRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-owner-password"}}]

          - name: instance
            base:
              apiVersion: rds.aws.m.jetway.io/v1alpha1
              kind: Instance
              spec:
                forProvider:
                  engine: postgres
                  allocatedStorage: 20
                  storageEncrypted: true
                  applyImmediately: true
                  skipFinalSnapshot: true # Deleting the SQLDatabase deletes its data, as on the shared server.
                  username: dbowner
                  passwordSecretRef: {key: attribute.result}
            patches:
              - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: spec.forProvider.identifier}
              - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: spec.forProvider.dbName}
              - type: FromCompositeFieldPath
                fromFieldPath: spec.size
                toFieldPath: spec.forProvider.instanceClass
                transforms: [{type: map, map: {Small: db.t4g.micro, Large: db.m7g.large}}]
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.forProvider.passwordSecretRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-owner-password"}}]
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.writeConnectionSecretToRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-owner"}}]
              - {type: ToEnvironmentFieldPath, fromFieldPath: status.atProvider.address, toFieldPath: endpoint}
              - type: ToEnvironmentFieldPath
                fromFieldPath: status.atProvider.port
                toFieldPath: port
                transforms: [{type: string, string: {type: Format, fmt: "%v"}}]
            # These keys are the connectionDetails of aws_db_instance in config/aws/jetway.yaml.
            connectionDetails:
              - {name: endpoint, type: FromConnectionSecretKey, fromConnectionSecretKey: endpoint}
              - {name: port, type: FromConnectionSecretKey, fromConnectionSecretKey: port}
              - {name: database, type: FromConnectionSecretKey, fromConnectionSecretKey: database}
              - {name: username, type: FromConnectionSecretKey, fromConnectionSecretKey: username}
              - {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: password}

          # For SQLUsers.
          - name: address
            base:
              apiVersion: v1
              kind: ConfigMap
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: metadata.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-address"}}]
              - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: data.database}
              - {type: FromEnvironmentFieldPath, fromFieldPath: endpoint, toFieldPath: data.endpoint}
              - {type: FromEnvironmentFieldPath, fromFieldPath: port, toFieldPath: data.port}
            readinessChecks: [{type: None}]

          # A namespace's deletion deletes everything at once. NAME-connection stays until the
          # last SQLUser's role is dropped, and these two keep what that needs for as long.
          - name: usage-of-data
            base:
              apiVersion: protection.crossplane.io/v1beta1
              kind: Usage
              spec:
                replayDeletion: true
                of:
                  apiVersion: rds.aws.m.jetway.io/v1alpha1
                  kind: Instance
                  resourceSelector: {matchControllerRef: true}
                by: {apiVersion: v1, kind: Secret}
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.by.resourceRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-connection"}}]

          - name: usage-of-login
            base:
              apiVersion: protection.crossplane.io/v1beta1
              kind: Usage
              spec:
                of: {apiVersion: v1, kind: Secret}
                by: {apiVersion: v1, kind: Secret}
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.of.resourceRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-owner"}}]
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.by.resourceRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-connection"}}]
