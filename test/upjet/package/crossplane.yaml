apiVersion: meta.pkg.crossplane.io/v1
kind: Provider
metadata:
  name: provider-peer
