# The password appears only in the Secret app-password, under the key attribute.result.
apiVersion: random.m.jetway.io/v1alpha1
kind: Password
metadata:
  name: app
spec:
  forProvider:
    length: 24
    special: false
    keepers:
      rotation: "1" # Change this to get a new password.
  lifecycle:
    replace: Allow
  writeConnectionSecretToRef:
    name: app-password
