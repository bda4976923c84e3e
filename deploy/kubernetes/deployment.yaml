apiVersion: apps/v1
kind: Deployment
metadata:
  name: zhengzi
  labels: {app.kubernetes.io/name: zhengzi}
spec:
  # No `replicas`: the autoscaler owns it.
  selector:
    matchLabels: {app.kubernetes.io/name: zhengzi}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: zhengzi}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8002"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The preStop pause, --drain-timeout, and time for Triton to close.
      terminationGracePeriodSeconds: 80
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: zhengzi}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: zhengzi
          image: zhengzi:0.1.0
          args: ["--dictionaries", "/dictionaries"]
          env:
            - name: ZHENGZI_API_KEY
              valueFrom:
                secretKeyRef: {name: zhengzi, key: api-key}
          ports:
            - {name: grpc, containerPort: 8001}
            - {name: metrics, containerPort: 8002}
          resources:
            # Threads and instances follow the CPU limit, so keep one.
            requests: {cpu: "4", memory: 8Gi, nvidia.com/gpu: 1}
            limits: {cpu: "4", memory: 8Gi, nvidia.com/gpu: 1}
          # Triton's own health checks pass with a dead model, so the probes correct a sentence.
          startupProbe:
            exec: {command: [zhengzi, health, --timeout, "4"]}
            periodSeconds: 5
            timeoutSeconds: 6
            failureThreshold: 60
          readinessProbe:
            exec: {command: [zhengzi, health, --timeout, "4"]}
            periodSeconds: 10
            timeoutSeconds: 6
            failureThreshold: 2
          # Slow, because the supervisor restarts Triton sooner than a pod can restart.
          livenessProbe:
            exec: {command: [zhengzi, health]}
            periodSeconds: 30
            timeoutSeconds: 15
            failureThreshold: 4
          lifecycle:
            # Lets the pod leave DNS before it starts refusing.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            # No subPath: such a mount never sees updates.
            - {name: dictionaries, mountPath: /dictionaries, readOnly: true}
            - {name: shared-memory, mountPath: /dev/shm}
            - {name: temporary, mountPath: /tmp}
      volumes:
        - name: dictionaries
          configMap: {name: zhengzi-dictionaries, optional: true}
        - name: shared-memory
          emptyDir: {medium: Memory, sizeLimit: 1Gi}
        - name: temporary
          emptyDir: {}
