# Works on every backend, since it knows a SQLDatabase only by its Secret.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: sqluser
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1alpha1
    kind: SQLUser
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        # A name that is unique in the cluster, short, and valid in SQL.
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
                - {type: string, string: {type: Format, fmt: "user%.20s"}}
        patchSets:
          - name: as-owner
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.providerConfigRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-sqluser"}}]
          - name: in-database
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: spec.database
                toFieldPath: spec.valuesFrom[0].secretKeyRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-connection"}}]
          - name: access
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: spec.access
                toFieldPath: spec.forProvider.privileges
                transforms: [{type: map, map: {ReadOnly: [SELECT], ReadWrite: [SELECT, INSERT, UPDATE, DELETE]}}]
        resources:
          # The rest is done as the database's owner.
          - name: config
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: ProviderConfig
              spec:
                config: {sslmode: require, superuser: false}
                valuesFrom:
                  - {toFieldPath: host, secretKeyRef: {key: endpoint}}
                  - {toFieldPath: port, secretKeyRef: {key: port}}
                  - {toFieldPath: database, secretKeyRef: {key: database}}
                  - {toFieldPath: username, secretKeyRef: {key: username}}
                  - {toFieldPath: password, secretKeyRef: {key: password}}
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: metadata.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-sqluser"}}]
              - type: FromCompositeFieldPath
                fromFieldPath: spec.database
                toFieldPath: spec.valuesFrom[0].secretKeyRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-connection"}}]
              - type: FromCompositeFieldPath
                fromFieldPath: spec.database
                toFieldPath: spec.valuesFrom[1].secretKeyRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-connection"}}]
              - type: FromCompositeFieldPath
                fromFieldPath: spec.database
                toFieldPath: spec.valuesFrom[2].secretKeyRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-connection"}}]
              - type: FromCompositeFieldPath
                fromFieldPath: spec.database
                toFieldPath: spec.valuesFrom[3].secretKeyRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-connection"}}]
              - type: FromCompositeFieldPath
                fromFieldPath: spec.database
                toFieldPath: spec.valuesFrom[4].secretKeyRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-connection"}}]
            readinessChecks:
              - {type: MatchCondition, matchCondition: {type: Accepted, status: "True"}}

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
                transforms: [{type: string, string: {type: Format, fmt: "%s-login-password"}}]

          - name: role
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: Role
              spec:
                providerConfigRef: {kind: ProviderConfig}
                forProvider:
                  login: true
                  skipReassignOwned: true # It can own nothing.
                  passwordSecretRef: {key: attribute.result}
            patches:
              - {type: PatchSet, patchSetName: as-owner}
              - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: spec.forProvider.name}
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.forProvider.passwordSecretRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-login-password"}}]
              # The workload reads this Secret. Its keys are the connectionDetails of
              # postgresql_role in config/postgresql/jetway.yaml.
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.writeConnectionSecretToRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-login"}}]

          - name: connect
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: Grant
              spec:
                providerConfigRef: {kind: ProviderConfig}
                forProvider:
                  roleSelector: {matchControllerRef: true}
                  objectType: database
                  privileges: [CONNECT]
                valuesFrom:
                  - {toFieldPath: database, secretKeyRef: {key: database}}
            patches:
              - {type: PatchSet, patchSetName: as-owner}
              - {type: PatchSet, patchSetName: in-database}

          - name: present-tables
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: Grant
              spec:
                providerConfigRef: {kind: ProviderConfig}
                forProvider:
                  roleSelector: {matchControllerRef: true}
                  schema: public
                  objectType: table
                valuesFrom:
                  - {toFieldPath: database, secretKeyRef: {key: database}}
            patches:
              - {type: PatchSet, patchSetName: as-owner}
              - {type: PatchSet, patchSetName: in-database}
              - {type: PatchSet, patchSetName: access}

          - name: future-tables
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: DefaultPrivileges
              spec:
                providerConfigRef: {kind: ProviderConfig}
                forProvider:
                  roleSelector: {matchControllerRef: true}
                  schema: public
                  objectType: table
                valuesFrom:
                  - {toFieldPath: database, secretKeyRef: {key: database}}
                  - {toFieldPath: owner, secretKeyRef: {key: username}}
            patches:
              - {type: PatchSet, patchSetName: as-owner}
              - {type: PatchSet, patchSetName: in-database}
              - {type: PatchSet, patchSetName: access}
              - type: FromCompositeFieldPath
                fromFieldPath: spec.database
                toFieldPath: spec.valuesFrom[1].secretKeyRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-connection"}}]

          # The database cannot be deleted until the role is gone.
          - name: usage
            base:
              apiVersion: protection.crossplane.io/v1beta1
              kind: Usage
              spec:
                of: {apiVersion: platform.example.org/v1alpha1, kind: SQLDatabase}
                by:
                  apiVersion: postgresql.m.jetway.io/v1alpha1
                  kind: Role
                  resourceSelector: {matchControllerRef: true}
            patches:
              - {type: FromCompositeFieldPath, fromFieldPath: spec.database, toFieldPath: spec.of.resourceRef.name}
