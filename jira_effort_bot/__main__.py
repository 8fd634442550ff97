from jira_effort_bot.cli import main

main(prog_name="jira-effort-bot")
