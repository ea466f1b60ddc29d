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
        # A name that is unique in the cluster, short, and valid in SQL and on RDS.
        environment:
          patches:
            - type: CombineFromComposite
              combine:
                strategy: string
                variables: [{fromFieldPath: metadata.namespace}, {fromFieldPath: metadata.name}]
                string: {fmt: "%s/%s"}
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
            # These keys are the connectionDetails of aws_db_instance in config/aws/jetway.yaml.
            connectionDetails:
              - {name: endpoint, type: FromConnectionSecretKey, fromConnectionSecretKey: endpoint}
              - {name: port, type: FromConnectionSecretKey, fromConnectionSecretKey: port}
              - {name: database, type: FromConnectionSecretKey, fromConnectionSecretKey: database}
              - {name: username, type: FromConnectionSecretKey, fromConnectionSecretKey: username}
              - {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: password}
