# A team that needs a certain backend asks for it by label.
apiVersion: platform.example.org/v1alpha1
kind: SQLDatabase
metadata:
  name: ledger
spec:
  size: Large
  crossplane:
    compositionSelector:
      matchLabels:
        platform.example.org/backend: rds
