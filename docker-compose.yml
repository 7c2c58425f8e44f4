# docker compose up                       the relay and the MCP server
# docker compose --profile runtime up     and the test page
# docker compose --profile tailscale up   and a Tailscale sidecar: see docs/deployment.md
# docker compose up proxy                 the `cluster` profile, alone: see docs/operations.md

name: browserbridge

x-service: &service
  build: .
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Longer than the MCP server and the relay may take to drain, one after the other.
  stop_grace_period: 2m

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 30s

# No env_file: a relay must not see the MCP servers' secrets.
x-relay: &relay
  <<: *service
  profiles: [cluster]
  command: [relay]
  environment:
    BROWSERBRIDGE_PAIRING_TOKEN: ${BROWSERBRIDGE_PAIRING_TOKEN:-}
    BROWSERBRIDGE_EXTRA_PAIRING_TOKENS: ${BROWSERBRIDGE_EXTRA_PAIRING_TOKENS:-}
    BROWSERBRIDGE_METRICS_TOKEN: ${BROWSERBRIDGE_METRICS_TOKEN:-}
    BROWSERBRIDGE_REQUEST_TIMEOUT_MS: ${BROWSERBRIDGE_REQUEST_TIMEOUT_MS:-}
    BROWSERBRIDGE_NATS_URL: nats://nats:4222
    BROWSERBRIDGE_RELAY_DATABASE_URL: postgresql://relay:${CLUSTER_RELAY_PASSWORD:-}@postgres/relay
    BROWSERBRIDGE_TRUSTED_PROXIES: &private-networks 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  networks: [front, bus, databases]
  depends_on:
    nats: {condition: service_started}
    postgres: {condition: service_healthy}
  healthcheck:
    <<: *health
    test: [CMD, python3, -m, browserbridge_cli.healthcheck, "8787"]

x-mcp: &mcp
  <<: *service
  profiles: [cluster]
  command: [mcp]
  env_file:
    - path: .env
      required: false
  environment:
    BROWSERBRIDGE_HOME: /data
    MCP_HTTP_HOST: 0.0.0.0
    MCP_HTTP_PORT: "8788"
    BROWSERBRIDGE_WEBSOCKET_URL: ws://proxy:8797
    BROWSERBRIDGE_DATABASE_URL: postgresql://mcp:${CLUSTER_MCP_PASSWORD:-}@postgres/mcp
    BROWSERBRIDGE_TRUSTED_PROXIES: *private-networks
    CLUSTER_ADMIN_PASSWORD: ""
    CLUSTER_RELAY_PASSWORD: ""
    TS_AUTHKEY: ""
  networks: [front, databases]
  depends_on:
    postgres: {condition: service_healthy}
  healthcheck:
    <<: *health
    test: [CMD, python3, -m, browserbridge_cli.healthcheck, "8788"]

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

  relay-1: *relay
  relay-2: *relay
  mcp-1: *mcp
  mcp-2: *mcp

  proxy:
    image: caddy:2
    profiles: [cluster]
    restart: unless-stopped
    environment:
      PROXY_HOST: 0.0.0.0
      PROXY_RELAY_PORT: "8797"
      PROXY_MCP_PORT: "8798"
      RELAYS: relay-1:8787 relay-2:8787
      MCP_SERVERS: mcp-1:8788 mcp-2:8788
    ports:
      - 127.0.0.1:8797:8797
      - 127.0.0.1:8798:8798
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
    networks: [front]
    depends_on: [relay-1, relay-2, mcp-1, mcp-2]

  nats:
    image: nats:2
    profiles: [cluster]
    restart: unless-stopped
    networks: [bus]

  postgres:
    image: postgres:17
    profiles: [cluster]
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${CLUSTER_ADMIN_PASSWORD:-}
      CLUSTER_RELAY_PASSWORD: ${CLUSTER_RELAY_PASSWORD:-}
      CLUSTER_MCP_PASSWORD: ${CLUSTER_MCP_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    networks: [databases]
    healthcheck:
      <<: *health
      # Over TCP, which is closed until databases.sql has run.
      test: [CMD, pg_isready, --host, 127.0.0.1]

networks:
  front:
  bus: {internal: true}
  databases: {internal: true}

volumes:
  data:
  postgres:
  tailscale:
