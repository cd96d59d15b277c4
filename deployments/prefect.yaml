# The deployments for an existing Prefect server and a work pool named "slowwave".
# Each worker has slowwave installed, and SLOWWAVE_HOME set to the same folder, or to a home with [storage].
# See docs/operating.md.
#
#   prefect deploy --all --prefect-file deployments/prefect.yaml
name: slowwave
pull: []

definitions:
  pool: &pool
    name: slowwave

deployments:
  - name: scheduled
    description: A cycle on every space that needs one, every 12 hours.
    entrypoint: slowwave.flows.many.sleep_all
    parameters:
      if_needed: true
    work_pool: *pool
    schedules:
      - interval: 43200
    concurrency_limit:
      limit: 1
      collision_strategy: CANCEL_NEW

  - name: on-demand
    description: One cycle on one space, by hand or when the check asks for it.
    entrypoint: slowwave.flows.sleep.sleep_cycle
    work_pool: *pool
    triggers:
      - type: event
        expect: [slowwave.cycle.wanted]
        parameters:
          space: "{{ event.resource['space'] }}"
          scope: "{{ event.resource['scope'] }}"

  - name: scheduled
    description: Looks for reasons to start a cycle early.
    entrypoint: slowwave.flows.check.check_spaces
    work_pool: *pool
    schedules:
      - interval: 300
    concurrency_limit:
      limit: 1
      collision_strategy: CANCEL_NEW

  - name: on-demand
    description: The cycles that would have run over a span of history.
    entrypoint: slowwave.flows.backfill.backfill_history
    work_pool: *pool

  - name: on-demand
    description: The awareness core's idle thinking.
    entrypoint: slowwave.flows.think.think
    work_pool: *pool
