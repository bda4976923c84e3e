apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: zhengzi
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: zhengzi}
