# Every optional value is set, so that the API server judges each one's place.
image: {repository: registry.example.org/acme/provider-random, tag: v1.0.0}
imagePullSecrets: [{name: registry}]
shards: 2
replicas: 2
drainTimeoutSeconds: 90
extraArgs: [--poll=1h]
env: [{name: TZ, value: UTC}]
envFrom: [{configMapRef: {name: proxy}}]
serviceAccount: {annotations: {example.org/role: provider}}
rbac:
  extraRules: [{apiGroups: [other.example.org], resources: [things], verbs: [get, list, watch]}]
podAnnotations: {example.org/owner: platform}
podLabels: {team: platform}
priorityClassName: system-cluster-critical
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: dedicated, operator: Exists}]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]}]
topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}]
extraVolumes: [{name: roots, configMap: {name: roots}}]
extraVolumeMounts: [{name: roots, mountPath: /etc/ssl/certs/company}]
