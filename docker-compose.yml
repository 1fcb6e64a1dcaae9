# docs/deployment.md says how to run this. Passwords and any other settings go in a file named .env beside it.
name: iaticloud

x-product: &product
  build: .
  init: true
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://iaticloud:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/iaticloud
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    SOLR_URL: http://solr:8983/solr
    IATICLOUD_HOME: /data
  volumes:
    - data:/data

x-service: &service
  <<: *product
  restart: unless-stopped
  depends_on:
    prepare:
      condition: service_completed_successfully

x-check: &check
  interval: 30s
  timeout: 10s
  retries: 3
  start_period: 60s

x-server-check: &server-check
  interval: 5s
  timeout: 5s
  retries: 12
  start_period: 60s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    # Each web thread and each worker may hold a connection.
    command: [postgres, -c, max_connections=200]
    shm_size: 256mb
    environment:
      POSTGRES_USER: iaticloud
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *server-check
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, iaticloud]

  redis:
    image: redis:7.4
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes:
      - redis:/data
    healthcheck:
      <<: *server-check
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  solr:
    image: solr:9.10.1
    restart: unless-stopped
    command: [solr-foreground, --cloud]
    stop_grace_period: 70s
    environment:
      # SolrCloud binds each collection to its node's name, which must therefore outlast the container.
      SOLR_HOST: solr
      SOLR_HEAP: ${SOLR_HEAP:-2g}
      SOLR_OPTS: -Dsolr.max.booleanClauses=8192 -Dsolr.hideStackTrace=true -DdisableAdminUI=true
      GC_TUNE: -XX:+UseParallelGC
    volumes:
      - solr:/var/solr
    healthcheck:
      <<: *server-check
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8983/solr/admin/info/health?requireHealthyCores=true"]

  prepare:
    <<: *product
    command: [iaticloud, prepare]
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy
      solr:
        condition: service_healthy

  web:
    <<: *service
    command: [iaticloud, service, web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${WEB_ADDRESS:-127.0.0.1:8000}:8000
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health?part=database')"]

  worker-work:
    <<: *service
    command: [iaticloud, service, worker-work]
    healthcheck:
      <<: *check
      test: [CMD, iaticloud, health, worker-work]

  worker-control:
    <<: *service
    command: [iaticloud, service, worker-control]
    healthcheck:
      <<: *check
      test: [CMD, iaticloud, health, worker-control]

  worker-urgent:
    <<: *service
    command: [iaticloud, service, worker-urgent]
    healthcheck:
      <<: *check
      test: [CMD, iaticloud, health, worker-urgent]

  beat:
    <<: *service
    command: [iaticloud, service, beat]
    healthcheck:
      <<: *check
      test: [CMD, iaticloud, health, beat]

  flower:
    <<: *service
    command: [iaticloud, service, flower, --host, 0.0.0.0, --port, "5555"]
    ports:
      - ${MONITOR_ADDRESS:-127.0.0.1:5555}:5555
    healthcheck:
      <<: *check
      test: [CMD, iaticloud, health, flower]

volumes:
  data:
  postgres:
  redis:
  solr:
