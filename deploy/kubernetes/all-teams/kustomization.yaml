apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - cronjob.yaml
images:
  - name: jira-effort-bot
    newName: jira-effort-bot # where you pushed the image
    newTag: 0.1.0
