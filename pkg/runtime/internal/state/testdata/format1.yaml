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
  state: H4sIAAAAAAACA31RS0vDQBD+L3tOyzatlgQ8iaIefIB4UES2yTQu3cyGyaRVpP/dmTUWRfCSzM7je8x8GF+b0vTsGCTKzJDe8p3M5NW7wFrWX2aqiGvfmPLDbDxq22kYega6pbj1NdDpVz0z6FqQcg1rN8jkPjMehQIr0OFubH8A6n1EaZxPi6lVuuoVWnfIzzPjmMmvBoZeJ5M2jAjSGwAbfjVlYe1yVhT50WK5sEUxF7KO/Fb8SG91cdXV7bl9vDs5kRlhRfb8rlijRpfUjfkD8ywz7DwyCCHTANIDb+IUXbj+mkPYCeA6Ugt09rsUgy5yFQesx0yK1R+Qd8GUS9llcL5VhekvbwLHHpuDTWVH3bpvu0h8mXIpVMUEXXBV6je1b6DnBM8cVLJAYDdwn2CkEFfCvIV0aQDNOD1rbvPjiZ1NbH5v56VdlPboUcFl6dB2/BenEh+Szv+bH618b04WRxQpLSG2ir4jz3CDIV1hA+8vu6jR6OKHne33NRb7vZoTXL5VbYSi6Eku1PRTjhsx9Lz/BI7xy3fJAgAA
