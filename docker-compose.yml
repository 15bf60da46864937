# Pawlab on one machine: Caddy, two instances, PostgreSQL and Valkey. See docs/deployment.md.
# Set PAWLAB_DOMAIN and POSTGRES_PASSWORD in .env, and put the study in ./study.
name: pawlab

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: { max-size: 20m, max-file: "5" }

x-instance: &instance
  <<: *service
  build: .
  command: [serve, --host, 0.0.0.0, --study, /study]
  # The recruiter's keys are in here too.
  env_file: .env
  environment:
    DATABASE_URL: postgresql://pawlab@postgres/pawlab
    # Outside the URL, a password may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://valkey:6379
    PAWLAB_PUBLIC_URL: https://${PAWLAB_DOMAIN:?Set PAWLAB_DOMAIN in .env}${PAWLAB_PATH:-}
    PAWLAB_PROXIES: "1"
    PAWLAB_LOG: info
  volumes:
    # Both instances need the same secret, which the first to start makes here.
    - data:/data
    # Otherwise Docker would make a missing folder, empty and root's, and the instances would loop.
    - { type: bind, source: ./study, target: /study, read_only: true, bind: { create_host_path: false } }
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  init: true
  ulimits:
    nofile: { soft: 20000, hard: 20000 }
  stop_grace_period: 5s
  depends_on:
    postgres: { condition: service_healthy }
    valkey: { condition: service_started }

services:
  caddy:
    <<: *service
    image: caddy:2-alpine
    ports: ["80:80", "443:443"]
    environment:
      PAWLAB_DOMAIN: ${PAWLAB_DOMAIN:?Set PAWLAB_DOMAIN in .env}
      PAWLAB_INSTANCES: app1:8000 app2:8000
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    ulimits:
      nofile: { soft: 50000, hard: 50000 }
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
      interval: 10s
    depends_on: [app1, app2]

  app1: *instance
  app2: *instance

  postgres:
    <<: *service
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: pawlab
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
      POSTGRES_INITDB_ARGS: --data-checksums
    # Terse errors leave out the values of a row, which may include a token or a recruiter's ID.
    command: [postgres, -c, log_error_verbosity=terse]
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 128mb
    healthcheck:
      # Over TCP, since a first start runs a temporary server on the Unix socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, pawlab]
      interval: 3s
      start_period: 60s

  valkey:
    <<: *service
    image: valkey/valkey:8-alpine
    # It holds only passing messages and counts, so it saves nothing.
    command: [valkey-server, --save, "", --maxmemory, 64mb, --maxmemory-policy, allkeys-lru]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 10s

volumes:
  certificates:
  data:
  postgres:
