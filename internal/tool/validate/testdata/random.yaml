apiVersion: random.jetway.io/v1alpha1
kind: Password
metadata: {name: cluster-scoped, namespace: Ignored}
spec:
  initProvider: &shared
    length: 0 # want provider spec.forProvider.length: Invalid Attribute Value
  forProvider:
    <<: *shared
    special: false
---
apiVersion: random.m.jetway.io/v1alpha1
kind: Pet
metadata: {generateName: pet-}
spec:
  forProvider:
    keepers:
      a: b
      a.b: 1 # want schema spec.forProvider.keepers.a.b: must be of type string
---
apiVersion: random.m.jetway.io/v1alpha1
kind: Pet # This has no name.
metadata: {} # want schema metadata.name: Required value: name or generateName is required
spec: {forProvider: {}}
---
{apiVersion: random.m.jetway.io/v1alpha1, kind: Pet, metadata: {name: a}} # want schema spec: is required
