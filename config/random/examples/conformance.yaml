# What `jetway test config/random` runs. Nothing random can change in place, so
# each update is a replacement.
apiVersion: random.m.jetway.io/v1alpha1
kind: ID
metadata:
  name: suffix
  annotations:
    conformance.jetway.io/update: "{byteLength: 8}"
spec:
  forProvider: {byteLength: 4}
  lifecycle: {replace: Allow}
---
# The cluster-scoped API.
apiVersion: random.jetway.io/v1alpha1
kind: UUID
metadata:
  name: installation
spec:
  forProvider: {}
---
apiVersion: random.m.jetway.io/v1alpha1
kind: Password
metadata:
  name: app
  annotations:
    conformance.jetway.io/update: "{length: 32}"
    conformance.jetway.io/skip-import: its import ID is the password itself
spec:
  forProvider: {length: 24}
  lifecycle: {replace: Allow}
  writeConnectionSecretToRef: {name: app-password}
---
# It follows the update of the ID. The Terraform provider cannot import a pet.
apiVersion: random.m.jetway.io/v1alpha1
kind: Pet
metadata:
  name: server
spec:
  forProvider: {}
  lifecycle: {replace: Allow}
  valuesFrom:
    - toFieldPath: prefix
      resourceRef: {apiVersion: random.m.jetway.io/v1alpha1, kind: ID, name: suffix, fieldPath: status.atProvider.hex}
