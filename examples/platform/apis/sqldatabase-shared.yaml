# A database and its owner on the shared PostgreSQL server.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: sqldatabase-shared
  labels:
    platform.example.org/backend: shared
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

          - name: owner
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: Role
              spec:
                forProvider:
                  login: true
                  createRole: true # For SQLUsers. It needs PostgreSQL 16, which confines this to the roles that it creates.
                  passwordSecretRef: {key: attribute.result}
                lifecycle:
                  ignoreChanges: [roles] # PostgreSQL makes it a member of each role that it creates.
            patches:
              - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: spec.forProvider.name}
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.forProvider.passwordSecretRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-owner-password"}}]
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.writeConnectionSecretToRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-owner"}}]
            connectionDetails:
              - {name: username, type: FromConnectionSecretKey, fromConnectionSecretKey: username}
              - {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: password}

          - name: database
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: Database
              spec:
                forProvider:
                  ownerSelector: {matchControllerRef: true}
            patches:
              - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: spec.forProvider.name}
              - type: FromCompositeFieldPath
                fromFieldPath: spec.size
                toFieldPath: spec.forProvider.connectionLimit
                transforms: [{type: map, map: {Small: 20, Large: 200}}]
            connectionDetails:
              - {name: endpoint, type: FromValue, value: &endpoint postgres.platform.svc}
              - {name: port, type: FromValue, value: &port "5432"}
              - {name: database, type: FromFieldPath, fromFieldPath: status.atProvider.name}

          # Without this, every role on the server could connect.
          - name: private
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: Grant
              spec:
                forProvider:
                  databaseSelector: {matchControllerRef: true}
                  objectType: database
                  role: public
                  privileges: []

          # For SQLUsers.
          - name: address
            base:
              apiVersion: v1
              kind: ConfigMap
              data: {endpoint: *endpoint, port: *port}
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: metadata.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-address"}}]
              - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: data.database}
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
                  apiVersion: postgresql.m.jetway.io/v1alpha1
                  kind: Database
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
