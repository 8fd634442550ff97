# With .env at the top of the checkout, in this folder:
#   docker compose run --rm bot init
#   docker compose up -d
name: jira-effort-bot

services:
  bot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: ../.env
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
    restart: unless-stopped
    init: true
    stop_grace_period: 90s # a request that is under way may take `timeout` seconds
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - >-
          import http.client, sys;
          c = http.client.HTTPConnection('127.0.0.1', 8080);
          c.request('GET', '/healthz');
          sys.exit(c.getresponse().status != 200)
      interval: 1m
      timeout: 10s
      start_period: 10m
    logging:
      driver: local

volumes:
  data:
