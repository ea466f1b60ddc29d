# yaml-language-server: $schema=../../jetway.schema.json
# Run `go generate ./...` after changing this file.
apiVersion: jetway.io/v1alpha1
kind: Provider
name: random
output: ../../generated/random

terraform:
  source: hashicorp/random
  version: 3.9.0
  docs: none

api:
  group: random.jetway.io
  version: v1alpha1
  scope: Both
  grouping: Flat
