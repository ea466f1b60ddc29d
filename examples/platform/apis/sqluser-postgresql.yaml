# Works on every backend, since it knows a SQLDatabase only by its Secret and its ConfigMap.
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
        # A short name that is valid in SQL. Replace the salt once, with a secret of this cluster's.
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
          - name: table-access
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: spec.access
                toFieldPath: spec.forProvider.privileges
                transforms: [{type: map, map: {ReadOnly: [SELECT], ReadWrite: [SELECT, INSERT, UPDATE, DELETE]}}]
          - name: sequence-access
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: spec.access
                toFieldPath: spec.forProvider.privileges
                transforms: [{type: map, map: {ReadOnly: [SELECT], ReadWrite: [SELECT, USAGE]}}]
        # The workload reads this Secret.
        writeConnectionSecretToRef:
          patches:
            - type: FromCompositeFieldPath
              fromFieldPath: metadata.name
              toFieldPath: name
              transforms: [{type: string, string: {type: Format, fmt: "%s-login"}}]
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

          # The function sees only what it composes. So the database's address comes in as
          # this part's keepers, and goes from its status to the workload's Secret.
          - name: password
            base:
              apiVersion: random.m.jetway.io/v1alpha1
              kind: Password
              spec:
                forProvider: {length: 32, special: false}
                valuesFrom:
                  - {toFieldPath: "keepers[endpoint]", configMapKeyRef: {key: endpoint}}
                  - {toFieldPath: "keepers[port]", configMapKeyRef: {key: port}}
                  - {toFieldPath: "keepers[database]", configMapKeyRef: {key: database}}
            connectionDetails:
              - {name: endpoint, type: FromFieldPath, fromFieldPath: status.atProvider.keepers.endpoint}
              - {name: port, type: FromFieldPath, fromFieldPath: status.atProvider.keepers.port}
              - {name: database, type: FromFieldPath, fromFieldPath: status.atProvider.keepers.database}
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: spec.database
                toFieldPath: spec.valuesFrom[0].configMapKeyRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-address"}}]
              - type: FromCompositeFieldPath
                fromFieldPath: spec.database
                toFieldPath: spec.valuesFrom[1].configMapKeyRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-address"}}]
              - type: FromCompositeFieldPath
                fromFieldPath: spec.database
                toFieldPath: spec.valuesFrom[2].configMapKeyRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-address"}}]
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
                  passwordSecretRef: {key: attribute.result}
            patches:
              - {type: PatchSet, patchSetName: as-owner}
              - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: spec.forProvider.name}
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.forProvider.passwordSecretRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-login-password"}}]
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: spec.writeConnectionSecretToRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-login-role"}}]
            # These keys are the connectionDetails of postgresql_role in config/postgresql/jetway.yaml.
            connectionDetails:
              - {name: username, type: FromConnectionSecretKey, fromConnectionSecretKey: username}
              - {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: password}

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
              - {type: PatchSet, patchSetName: table-access}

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
              - {type: PatchSet, patchSetName: table-access}
              - type: FromCompositeFieldPath
                fromFieldPath: spec.database
                toFieldPath: spec.valuesFrom[1].secretKeyRef.name
                transforms: [{type: string, string: {type: Format, fmt: "%s-connection"}}]

          # An insert into a table with a serial column draws on a sequence.
          - name: present-sequences
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: Grant
              spec:
                providerConfigRef: {kind: ProviderConfig}
                forProvider:
                  roleSelector: {matchControllerRef: true}
                  schema: public
                  objectType: sequence
                valuesFrom:
                  - {toFieldPath: database, secretKeyRef: {key: database}}
            patches:
              - {type: PatchSet, patchSetName: as-owner}
              - {type: PatchSet, patchSetName: in-database}
              - {type: PatchSet, patchSetName: sequence-access}

          - name: future-sequences
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: DefaultPrivileges
              spec:
                providerConfigRef: {kind: ProviderConfig}
                forProvider:
                  roleSelector: {matchControllerRef: true}
                  schema: public
                  objectType: sequence
                valuesFrom:
                  - {toFieldPath: database, secretKeyRef: {key: database}}
                  - {toFieldPath: owner, secretKeyRef: {key: username}}
            patches:
              - {type: PatchSet, patchSetName: as-owner}
              - {type: PatchSet, patchSetName: in-database}
              - {type: PatchSet, patchSetName: sequence-access}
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
