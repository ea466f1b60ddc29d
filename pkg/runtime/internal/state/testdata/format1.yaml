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
  state: H4sIAAAAAAACA4VTTW/bMAz9Lzo7qeKkC2ygh6HYsPXQdcOwQ4diUGzGFSJTBk07Kwr/95Gqm3YY0F1sfj8+kno0vjal6dkxiJSZIenyXaxE611gdesvM1XEvW9M+WgOHjXsMgw9A91QHH0NdPnkzwy6FsRdw94NkjllxqNAYAWa3M3hP4B6H1EC18tiaRWuuofWnezrzDhm8ruBodfM1BtGBIkNgA3fm7Kwdrsqivx8s93YolgLWEd+FD4SW3266ur2o739enEhOYKK7PlBa809utTdbD8hrzLDziODADINIDHwW5iiC9dPeQhHKbiP1AJ9+NsVgw5yFwesZ0uSlR+Qd8GUW5llcL7VDtNfdALHHpsTTUVHnbpvu0j8OdmSaHQsouU2f7ewq4XNv9t1aTelPb9VNgRdcFWqZWrfQM8JmjkoHSmP3cB9ghBH3ElXI6QrAMD/FZeFQNvxv3Uq4Sjm/K38mebzVGWoRJHSgGKr1Y/kGb5gSBs6wMOvY1RpZvGKzvi8qc00KTmpyzfaG6F09FO21/RLjgchdHdCff9GYwR7IJAL1XS5Uae3ZeIRgXQknX+51uZs1Lcxv4FvMcDLyWvw6MKg8mimu+kPifim9mEDAAA=
