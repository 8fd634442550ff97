# From the top of the checkout:  docker build -f deploy/Dockerfile -t jira-effort-bot .
FROM python:3.11-slim AS build
WORKDIR /src
COPY LICENSE README.md constraints.txt pyproject.toml ./
COPY jira_effort_bot jira_effort_bot
RUN python -m venv /opt/jira-effort-bot \
    && /opt/jira-effort-bot/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim
RUN groupadd --gid 10001 effort-bot \
    && useradd --uid 10001 --gid 10001 --home-dir /data --no-create-home effort-bot \
    && install -d -o 10001 -g 10001 -m 700 /data
COPY --from=build /opt/jira-effort-bot /opt/jira-effort-bot
ENV PATH=/opt/jira-effort-bot/bin:$PATH PYTHONUNBUFFERED=1
USER 10001:10001
# effort-bot.toml, the store and the admin token live here.
WORKDIR /data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["jira-effort-bot"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080"]
