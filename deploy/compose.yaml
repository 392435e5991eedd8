# Two servers on one PostgreSQL, behind nginx. docs/apps/operating.md says how to run and upgrade them.
name: azul

x-server: &server
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  environment:
    AZUL_DATABASE: postgresql://azul@postgres/azul
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    AZUL_API_KEY: ${AZUL_API_KEY:?choose the key that callers will send}
    AZUL_ADMIN_KEY: ${AZUL_ADMIN_KEY:-}
    AZUL_METRICS_PORT: "9090"
    # Only nginx can reach the servers. It names each caller's address, whose limits then apply.
    AZUL_BEHIND_PROXY: "true"
  depends_on:
    postgres:
      condition: service_healthy

services:
  azul-1: *server
  azul-2: *server

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: azul
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - matches:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "azul"]
      interval: 2s
      start_period: 30s

  nginx:
    image: nginx:stable
    restart: unless-stopped
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
    # Only this machine can connect. Add TLS to nginx.conf before you open these to others.
    ports:
      - 127.0.0.1:50051:50051
      - 127.0.0.1:8080:8080
    depends_on:
      azul-1:
        condition: service_healthy
      azul-2:
        condition: service_healthy

volumes:
  matches:
