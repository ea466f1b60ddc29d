# A login for each workload.
apiVersion: platform.example.org/v1alpha1
kind: SQLUser
metadata:
  name: checkout
spec:
  database: shop
---
apiVersion: platform.example.org/v1alpha1
kind: SQLUser
metadata:
  name: reports
spec:
  database: shop
  access: ReadOnly
