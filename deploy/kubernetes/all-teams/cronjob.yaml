# Needs a Secret and a ConfigMap, both called jira-effort-bot: see docs/operators.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: jira-effort-bot
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 2Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: jira-effort-bot
spec:
  schedule: "0 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 72000 # a missed night is caught up
  jobTemplate:
    spec:
      activeDeadlineSeconds: 21600
      backoffLimit: 2
      podFailurePolicy:
        rules:
          - action: FailJob # bad settings: trying again will not help
            onExitCodes: { operator: In, values: [2] }
      template:
        spec:
          restartPolicy: Never
          terminationGracePeriodSeconds: 90
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: bot
              image: jira-effort-bot
              # That file must say: store = "/data/effort-bot.db"
              args: [run, --config, /config/effort-bot.toml]
              envFrom:
                - secretRef: { name: jira-effort-bot }
              resources:
                requests: { cpu: 500m, memory: 512Mi }
                limits: { memory: 2Gi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: data, mountPath: /data }
                - { name: config, mountPath: /config, readOnly: true }
                - { name: tmp, mountPath: /tmp }
          volumes:
            - name: data
              persistentVolumeClaim: { claimName: jira-effort-bot }
            - name: config
              configMap: { name: jira-effort-bot }
            - name: tmp
              emptyDir: {}
