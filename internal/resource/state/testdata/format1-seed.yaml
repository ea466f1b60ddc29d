# A seed of format 1, with every field set that `jetway import` sets. Never change it.
apiVersion: v1
kind: Secret
metadata:
  name: jetway-state-password-a593ff0dad498f2d6a5bf52a66a791b1
  labels:
    jetway.io/state: random
  annotations:
    jetway.io/state-format: "1"
    jetway.io/state-id: stateid
    jetway.io/state-of: Password.random.m.jetway.io/team-a/db
data:
  seed: H4sIAAAAAAACAz1QTU/DMAy98zN8jqqODo1U2mnShDigceEA4pA1XhetdarEmUDT/jtOVnaKY78PP1/AWWghsmGUSkEqfymiGThP8qOg83RwPbQXODnKiM2QImPYBX92FsPmNldAZkQZWzyYJMyrAkeiTh1m8jTDPzBE50mATaWrOtt1RxzNvd8oMMzB7RNjzMyyFnlCwQ5IPR+h1XW9Wmj9+LRcLWutGzGbgjtLFMF2L6+THbf15/t6LRxxJXb8m7XmHU3Zbu7fnRcK2DhiFEMOCQUTEW3+Pst5qFwijP9jBfgjdyAzvN1Ui7iCvU9k51apc0bsAvJOgglBUn2JUx8r9ick+L4+/AEUsXzTjQEAAA==
