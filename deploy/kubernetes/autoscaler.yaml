apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: zhengzi
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: zhengzi}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    # Mean queue time, which prometheus-adapter derives by ../prometheus/adapter-values.yaml.
    - type: Pods
      pods:
        metric: {name: zhengzi_queue_seconds}
        target: {type: AverageValue, averageValue: 50m}
  behavior:
    scaleUp:
      # Queue time grows faster than load, so limit each step.
      policies: [{type: Pods, value: 2, periodSeconds: 60}]
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 300}]
