apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: sqlusers.platform.example.org
spec:
  group: platform.example.org
  scope: Namespaced
  names:
    kind: SQLUser
    plural: sqlusers
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          description: >-
            One workload's login to a SQLDatabase. The Secret NAME-login has the endpoint,
            port and database, and its own username and password. Deleting the SQLUser revokes it.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [database]
              properties:
                database:
                  description: The name of a SQLDatabase in this namespace.
                  type: string
                  x-kubernetes-validations:
                    - {rule: self == oldSelf, message: A SQLUser cannot move to another database.}
                access:
                  description: What the workload may do with the tables and sequences in the schema public.
                  type: string
                  enum: [ReadOnly, ReadWrite]
                  default: ReadWrite
