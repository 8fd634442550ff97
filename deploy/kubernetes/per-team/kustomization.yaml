# For a large site, in place of all-teams: copy this folder for each group of teams. Each copy
# has its own CronJob, volume and heartbeat. All share one settings file, whose order decides
# which team owns a ticket that is on two boards.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../all-teams
nameSuffix: -payments
patches:
  - target: { kind: CronJob }
    patch: |
      - op: replace
        path: /spec/schedule
        value: "20 2 * * *" # spread the groups out: they share Jira's rate limit
      - op: replace
        path: /spec/jobTemplate/spec/template/spec/containers/0/args
        value: [run, --config, /config/effort-bot.toml, --team, Payments, --team, Billing]
      - op: add
        path: /spec/jobTemplate/spec/template/spec/containers/0/env
        value:
          - name: EFFORT_BOT_HEARTBEAT_URL
            valueFrom:
              secretKeyRef: { name: jira-effort-bot, key: HEARTBEAT_PAYMENTS, optional: true }
