# nginx, two replicas and PostgreSQL. docs/deployment.md has the steps.
name: citation-gateway

x-replica: &replica
  build: { context: .., dockerfile: deploy/Dockerfile }
  environment:
    PUBLIC_URL: ${PUBLIC_URL:?the https address that users reach}
    API_KEY: ${API_KEY:?the key that callers send}
    POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?letters and digits}
    MODEL_API_KEY: ${MODEL_API_KEY:-}
    GATEWAY_LIMITS__CACHE_MEGABYTES: "1024"
    GATEWAY_LIMITS__UPLOAD_MEGABYTES: "300"
  # The two limits above, the service itself and its workers. docs/deployment.md has the sum.
  mem_limit: 4g
  volumes:
    - ./config.toml:/home/gateway/config.toml:ro
    # For [[libraries]] in config.toml. Both replicas share the index.
    - ./library:/home/gateway/library:ro
    - index:/home/gateway/citation-gateway-index
  depends_on:
    postgres: { condition: service_healthy }
  # Longer than server.shutdown_seconds, so that running answers can finish.
  stop_grace_period: 40s
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  gateway-1: *replica
  gateway-2: *replica

  nginx:
    image: nginx:stable
    ports: ["80:80", "443:443"]
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/nginx/tls:ro
    depends_on:
      gateway-1: { condition: service_healthy }
      gateway-2: { condition: service_healthy }
    restart: unless-stopped

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: gateway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?letters and digits}
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=gateway]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
  index:
