# In a private copy of this repository: save this as .github/workflows/effort-bot.yml, commit your
# settings (git add -f effort-bot.toml), and set the secrets named below.
name: Effort suggestions

on:
  schedule:
    - cron: "17 2 * * *" # UTC
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: effort-bot

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - name: Refuse to run where the store and the log could be read by outsiders
        env:
          GH_TOKEN: ${{ github.token }}
        run: test "$(gh api "repos/$GITHUB_REPOSITORY" --jq .visibility)" = private
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: pip install -c constraints.txt .
      - name: Restore the store
        uses: actions/cache/restore@v4
        with:
          path: effort-bot.db*
          key: effort-bot-store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: effort-bot-store-
      - run: jira-effort-bot run
        env:
          JIRA_URL: ${{ secrets.JIRA_URL }}
          JIRA_EMAIL: ${{ secrets.JIRA_EMAIL }}
          JIRA_API_TOKEN: ${{ secrets.JIRA_API_TOKEN }}
          EFFORT_BOT_HEARTBEAT_URL: ${{ secrets.EFFORT_BOT_HEARTBEAT_URL }}
      - name: Keep the store, also after a failure
        if: always() && hashFiles('effort-bot.db') != ''
        uses: actions/cache/save@v4
        with:
          path: effort-bot.db*
          key: effort-bot-store-${{ github.run_id }}-${{ github.run_attempt }}
