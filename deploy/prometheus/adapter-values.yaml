# Helm values for prometheus-adapter: each pod's mean wait before a request's first turn.
rules:
  custom:
    - seriesQuery: 'zhengzi_stage_seconds_total{stage="queue",namespace!="",pod!=""}'
      resources:
        overrides:
          namespace: {resource: namespace}
          pod: {resource: pod}
      name: {matches: "^.*$", as: zhengzi_queue_seconds}
      metricsQuery: >-
        sum by (<<.GroupBy>>) (rate(zhengzi_stage_seconds_total{stage="queue",<<.LabelMatchers>>}[2m]))
        / clamp_min(sum by (<<.GroupBy>>) (rate(zhengzi_request_seconds_count{<<.LabelMatchers>>}[2m])), 0.001)
