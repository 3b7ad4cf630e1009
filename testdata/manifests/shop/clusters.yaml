apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: alder
  labels: {env: prod}
spec:
  syncMode: Push
  region: north
status:
  conditions:
  - {type: Ready, status: "True"}
  apiEnablements:
  - groupVersion: apps/v1
    resources: [{name: deployments, kind: Deployment}, {name: statefulsets, kind: StatefulSet}]
  resourceSummary:
    allocatable: {cpu: "16", memory: 64Gi, pods: "220"}
    allocated: {cpu: "4", memory: 16Gi, pods: "20"}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: birch
  labels: {env: prod}
spec:
  syncMode: Push
  region: north
status:
  conditions:
  - {type: Ready, status: "True"}
  apiEnablements:
  - groupVersion: apps/v1
    resources: [{name: deployments, kind: Deployment}, {name: statefulsets, kind: StatefulSet}]
  resourceSummary:
    allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
    allocated: {cpu: "2", memory: 8Gi, pods: "12"}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: cedar
  labels: {env: edge}
spec:
  syncMode: Push
  region: south
status:
  conditions:
  - {type: Ready, status: "True"}
  apiEnablements:
  - groupVersion: apps/v1
    resources: [{name: deployments, kind: Deployment}, {name: statefulsets, kind: StatefulSet}]
  resourceSummary:
    allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
    allocated: {cpu: "2", memory: 6Gi, pods: "9"}
