# Hold every change until a person has read status.plan and approved it:
#
#   id=$(kubectl get database reports -o jsonpath='{.status.plan.id}')
#   kubectl annotate --overwrite database reports jetway.io/approve="$id"
apiVersion: postgresql.m.jetway.io/v1alpha1
kind: Database
metadata:
  name: reports
spec:
  lifecycle:
    approval: Manual
  forProvider:
    name: reports
  # Set at creation, and then left to whoever tunes the database.
  initProvider:
    connectionLimit: 20
