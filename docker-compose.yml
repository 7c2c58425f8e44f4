# docker compose up                       the relay and the MCP server
# docker compose --profile runtime up     and the test page
# docker compose --profile tailscale up   and a Tailscale sidecar: see docs/deployment.md

name: browserbridge

x-service: &service
  build: .
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 30s

services:
  bridge:
    <<: *service
    command: [up]
    env_file:
      - path: .env
        required: false
    # These override .env, which may be written for the host.
    environment:
      BROWSERBRIDGE_HOME: /data
      WEBSOCKET_HOST: 0.0.0.0
      MCP_HTTP_HOST: 0.0.0.0
      WEBSOCKET_PORT: ${WEBSOCKET_PORT:-8787}
      MCP_HTTP_PORT: ${MCP_HTTP_PORT:-8788}
      # The sidecar's key is in .env too, and is no business of this service.
      TS_AUTHKEY: ""
    ports:
      - 127.0.0.1:${WEBSOCKET_PORT:-8787}:${WEBSOCKET_PORT:-8787}
      - 127.0.0.1:${MCP_HTTP_PORT:-8788}:${MCP_HTTP_PORT:-8788}
    volumes:
      - data:/data
    healthcheck:
      <<: *health
      test:
        - CMD
        - python3
        - -m
        - browserbridge_cli.healthcheck
        - ${WEBSOCKET_PORT:-8787}
        - ${MCP_HTTP_PORT:-8788}

  test-page:
    <<: *service
    profiles: [runtime]
    entrypoint: [uvicorn, --factory, "browserbridge_cli.testpage:create_app"]
    command: [--host, 0.0.0.0, --port, "8080", --no-access-log]
    ports:
      - 127.0.0.1:${TEST_PAGE_PORT:-8080}:8080
    healthcheck:
      <<: *health
      test: [CMD, python3, -m, browserbridge_cli.healthcheck, "8080"]

  tailscale:
    image: tailscale/tailscale:stable
    profiles: [tailscale]
    restart: unless-stopped
    network_mode: service:bridge
    depends_on:
      bridge:
        condition: service_healthy
        restart: true
    environment:
      TS_AUTHKEY: ${TS_AUTHKEY:-}
      TS_AUTH_ONCE: "true"
      TS_HOSTNAME: browserbridge
      TS_STATE_DIR: /var/lib/tailscale
      # Needs no privileges: tailnet connections reach the bridge over their shared loopback.
      TS_USERSPACE: "true"
    volumes:
      - tailscale:/var/lib/tailscale
    healthcheck:
      <<: *health
      test: [CMD, tailscale, status, --peers=false]

volumes:
  data:
  tailscale:
