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
            database, and the username and password of its owner.
          type: object
          properties:
            spec:
              type: object
              default: {}
              properties:
                size:
                  description: How much load the database is for.
                  type: string
                  enum: [Small, Large]
                  default: Small
