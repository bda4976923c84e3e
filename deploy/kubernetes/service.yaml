# Headless, so that DNS lists every ready pod and Client("zhengzi:8001") balances each call over
# them. A cluster IP would balance connections, and gRPC keeps one.
apiVersion: v1
kind: Service
metadata:
  name: zhengzi
  labels: {app.kubernetes.io/name: zhengzi}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: zhengzi}
  ports:
    - {name: grpc, port: 8001, targetPort: grpc, appProtocol: grpc}
    - {name: metrics, port: 8002, targetPort: metrics}
