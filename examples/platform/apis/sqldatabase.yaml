apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: sqldatabases.platform.example.org
spec:
  group: platform.example.org
  scope: Namespaced
  names:
    kind: SQLDatabase
    plural: sqldatabases
  # The operator's choice, for every new SQLDatabase that makes none.
  defaultCompositionRef:
    name: sqldatabase-shared
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          description: >-
            A PostgreSQL database. The Secret NAME-connection has its endpoint, port and
            database, and the username and password of its owner. Deleting the SQLDatabase
            deletes its data, and takes no snapshot.
          type: object
          properties:
            spec:
              type: object
              default: {}
              # Under another Composition, Crossplane would delete the parts of this one.
              x-kubernetes-validations:
                - rule: >-
                    !oldSelf.?crossplane.?compositionRef.hasValue() ||
                    self.?crossplane.?compositionRef.?name.orValue('') == oldSelf.crossplane.compositionRef.name
                  message: A SQLDatabase cannot move to another backend, which would delete its data.
                - rule: >-
                    !self.?crossplane.?compositionRevisionRef.hasValue() ||
                    self.?crossplane.?compositionRef.hasValue() &&
                    self.crossplane.compositionRevisionRef.name.startsWith(self.crossplane.compositionRef.name)
                  message: A SQLDatabase cannot move to another backend, so its revision must be one of its own Composition.
              properties:
                size:
                  description: How much load the database is for.
                  type: string
                  enum: [Small, Large]
                  default: Small
