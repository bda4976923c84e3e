groups:
  - name: zhengzi
    rules:
      - alert: ZhengziDown
        expr: absent(zhengzi_heartbeat)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No replica is reporting.}
      - alert: ZhengziFailing
        expr: sum(rate(zhengzi_requests_total{outcome="internal"}[5m])) > 0
        labels: {severity: critical}
        annotations: {summary: Requests fail inside the server. Its log says where.}
      - alert: ZhengziRestarted
        expr: delta(zhengzi_restarts[15m]) > 0
        labels: {severity: warning}
        annotations: {summary: A Triton process died or hung. Check the memory limit.}
      - alert: ZhengziOverloaded
        expr: >-
          sum(rate(zhengzi_requests_total{outcome="overloaded"}[5m]))
          / sum(rate(zhengzi_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Over 1% of requests are refused. Add replicas.}
      - alert: ZhengziSlow
        expr: >-
          histogram_quantile(0.99, sum by (le) (rate(zhengzi_request_seconds_bucket{size="short"}[5m])))
          > 0.5
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Short requests take over 0.5 s at p99. Add replicas.}
      - alert: ZhengziDictionaryStale
        expr: max by (name) (zhengzi_dictionary_stale) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Dictionary {{ $labels.name }} cannot be read; its last good version serves."}
