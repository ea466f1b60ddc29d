# The random provider has no settings, but every resource needs its config to exist.
apiVersion: random.m.jetway.io/v1alpha1
kind: ClusterProviderConfig
metadata:
  name: default
spec: {}
