# The same file works in every cluster. The operator's default decides where the database lives.
apiVersion: platform.example.org/v1alpha1
kind: SQLDatabase
metadata:
  name: shop
spec:
  size: Small
