# Alerts for Prometheus. They take the scrape job to be called lanai. See docs/monitoring.md.
groups:
  - name: lanai
    rules:
      - alert: LanaiDown
        expr: up{job="lanai"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The scheduler on {{ $labels.instance }} does not answer"}
      - alert: LanaiManagerDown
        expr: lanai_manager_up == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Resource manager {{ $labels.manager }} does not answer"}
      - alert: LanaiStateNotSaved
        expr: lanai_state_saved == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "lanai.db cannot be written, so no job is started"}
      - alert: LanaiHistoryNotSaved
        expr: lanai_history_saved == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "history.db cannot be written, and Lanai raises no alerts of its own"}
      - alert: LanaiArchiveBehind
        expr: lanai_unarchived_runs > 0 and resets(lanai_unarchived_runs[1h]) == 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} runs wait for the archive"}
      - alert: LanaiSchedulingStopped
        expr: lanai_scheduling_stopped == 1
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Scheduling has been stopped for an hour; schedctl -r resumes it"}
      - alert: LanaiNodesDown
        expr: sum without (state) (lanai_nodes{state="down"}) > 0.1 * sum without (state) (lanai_nodes)
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} nodes are down, which is over a tenth"}
      - alert: LanaiIdleWithBacklog
        expr: lanai_utilization_ratio < 0.5 and sum without (class) (lanai_backlog_seconds) > 3600 * lanai_up_slots
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Half of the cluster is idle while over an hour of its work waits"}
      - alert: LanaiSickJobs
        expr: lanai_sick_jobs > 0
        for: 30m
        labels: {severity: info}
        annotations: {summary: "{{ $value }} jobs are stuck ({{ $labels.cause }}); showq -b lists the blocked ones"}
      - alert: LanaiSlowAnswers
        expr: histogram_quantile(0.95, rate(lanai_response_duration_seconds_bucket[10m])) > 2
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Commands are slow; lanai querylog finds who asks the most"}
