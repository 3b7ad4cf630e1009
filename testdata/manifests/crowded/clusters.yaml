# Room for 9, 4 and 14 pods of 200m CPU.
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: member1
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
    allocatable: {cpu: "2", memory: 2Gi, pods: "110"}
    allocated: {cpu: "100m", memory: 50Mi, pods: "1"}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: member2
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
    allocatable: {cpu: "1", memory: 2Gi, pods: "110"}
    allocated: {cpu: "100m", memory: 50Mi, pods: "1"}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: member3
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
    allocatable: {cpu: "3", memory: 2Gi, pods: "110"}
    allocated: {cpu: "100m", memory: 50Mi, pods: "1"}
