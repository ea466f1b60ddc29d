# A state Secret of format 1, with every field of the record set. Never change it.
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
    jetway.io/provider-config: ClusterProviderConfig/default
data:
  state: H4sIAAAAAAACA4VTTW/bMAz9Lzo7qeKkC2ygh6HYsPXQdcOwQ4diUGzGFSJTBk07K4r895Gq63YY0F1sih/v8VHUo/G1KU3PjkGszAzpLN/FSk69C6xh/WWmirj3jSkfzcGjpl2GoWegG4qjr4Eun+KZQdeChGvYu0EqT5nxKBRYgRZ3U/oPoN5HlMT1slhapavuoXWzf50Zx0x+NzD0Wpl6w4gguQGw4XtTFtZuV0WRn2+2G1sUayHryI+iR3KrT1dd3X60t18vLqRGWJE9PyjW1KNL3U3+mXmVGXYeGYSQaQDJgd+iFF24fqpDOArgPlIL9OHvUAw6yF0csJ48yVZ9QN4FU25llsH5VjtMfzkTOPbYzDKVHXXqvu0i8efkS6bRscgpt/m7hV0tbP7drku7Ke35raoh6IKrEpapfQM9J2rmoHIEHruB+0QhgbiTrkZIWwCA/wOXC4G2439xKtEo7vyt+knm81RlqESR0oBiq+hH8gxfMKQbOsDDr2NUa1LxSs74fFOb00nFCS7faG+E0tFPub2mX3I8iKC7mfX9G40R7IFANlTLZUed7paJRwTSkXT+ZVubs1HfxvQGvsUALyuvyaMLg9qjOd0pcBWl23mT/gAcuSbocgMAAA==
