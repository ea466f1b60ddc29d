apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: shop}
spec:
  pipeline:
    - step: other
      input: {apiVersion: example.org/v1, resources: [{base: {apiVersion: postgresql.m.jetway.io/v1alpha1, kind: Nonsense}}]}
    - step: resources
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        patchSets:
          - name: common
            patches:
              - {fromFieldPath: spec.role, toFieldPath: spec.forProvider.roleRef.name}
              - {fromFieldPath: metadata.labels}
        resources:
          # Patches supply every required field, and replace a value that the provider would refuse.
          - name: complete
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: Grant
              spec: {forProvider: {objectType: placeholder}}
            patches:
              - {type: PatchSet, patchSetName: common}
              - {fromFieldPath: spec.forProvider.objectType}
              - {type: FromEnvironmentFieldPath, fromFieldPath: a, toFieldPath: "spec.forProvider.privileges[1]"}
              - {type: CombineFromComposite, combine: {variables: [{fromFieldPath: spec.a}]}, toFieldPath: spec.forProvider.database}
              - {fromFieldPath: spec.replace, toFieldPath: spec.lifecycle.replace}
              - {fromFieldPath: spec.config, toFieldPath: spec.providerConfigRef}
              - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.id, toFieldPath: status.anything}
          - name: whole
            base: {apiVersion: postgresql.m.jetway.io/v1alpha1, kind: Grant}
            patches:
              - {fromFieldPath: spec.grant, toFieldPath: spec.forProvider}
          - name: wildcard
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: Function
              spec: {forProvider: {name: a, body: b, arg: [{name: a}, {name: b}]}}
            patches:
              - {fromFieldPath: spec.type, toFieldPath: "spec.forProvider.arg[*].type"}
          - name: incomplete
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: Grant
              spec:
                forProvider: # want schema spec.forProvider.database: is required
                  objectType: table
                  privileges: [SELECT]
                  shema: a # want schema spec.forProvider.shema: unknown field; did you mean "schema"?
            patches:
              - {type: PatchSet, patchSetName: common}
              - {type: PatchSet, patchSetName: comon} # want schema patchSetName: there is no patch set "comon"; did you mean "common"?
              - fromFieldPath: spec.database
                toFieldPath: spec.forProvider.databse # want schema toFieldPath: spec.forProvider.databse: spec.forProvider has no field "databse"; did you mean "database"?
              - {fromFieldPath: a, toFieldPath: spec.forProvider.objects.first} # want schema toFieldPath: spec.forProvider.objects.first: spec.forProvider.objects is a list
              - {fromFieldPath: a, toFieldPath: "spec.forProvider["} # want schema toFieldPath: spec.forProvider[: unterminated
              - {fromFieldPath: a, toFieldPath: metadata.label.a} # want schema toFieldPath: metadata.label.a: metadata has no field "label"; did you mean "labels"?
              - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.id.x} # want schema fromFieldPath: status.atProvider.id.x: status.atProvider.id is a string
              - {type: CombineToComposite, combine: {variables: [{fromFieldPath: status.id}]}} # want schema fromFieldPath: status.id: status has no field "id"
            connectionDetails:
              - {type: FromFieldPath, fromFieldPath: status.atProvider.rol} # want schema fromFieldPath: status.atProvider.rol: status.atProvider has no field "rol"; did you mean "role"?
          - name: refused
            base:
              apiVersion: postgresql.m.jetway.io/v1alpha1
              kind: Database
              spec:
                forProvider:
                  connectionLimit: -2 # want provider spec.forProvider.connectionLimit: expected connection_limit to be at least
          - name: foreign
            base: {apiVersion: v1, kind: Secret, nonsense: true}
            patches: [{fromFieldPath: a, toFieldPath: b}]
          - name: from-an-earlier-step
            patches: [{fromFieldPath: a, toFieldPath: b}]
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: one-policy-is-patched}
spec:
  resources:
    - base: {apiVersion: postgresql.m.jetway.io/v1alpha1, kind: Role, spec: {forProvider: {}}}
      patches:
        - {fromFieldPath: spec.policy, toFieldPath: "spec.managementPolicies[0]"}
