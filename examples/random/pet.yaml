# A name such as staging-calm-heron appears in status.atProvider.id. To change
# prefix would need a new pet, so the object would report ReplacementRequired.
apiVersion: random.m.jetway.io/v1alpha1
kind: Pet
metadata:
  name: environment
spec:
  forProvider:
    prefix: staging
    length: 2
