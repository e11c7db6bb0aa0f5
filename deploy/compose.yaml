# A database and two servers, on ports 8000 and 8001 of this machine. docs/postgres.md has the steps.
name: loregraph

x-server: &server
  build: { context: .., dockerfile: deploy/Dockerfile }
  environment:
    LOREGRAPH_GRAPH: postgresql://loregraph@database/loregraph
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
  depends_on:
    database: { condition: service_healthy }
  restart: unless-stopped
  stop_grace_period: 25s

services:
  database:
    image: pgvector/pgvector:pg18
    command: [postgres, -c, shared_buffers=1GB, -c, max_wal_size=4GB]
    shm_size: 1gb
    environment:
      POSTGRES_USER: loregraph
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes: ["data:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, loregraph]
      interval: 2s
      retries: 30
    restart: unless-stopped
  server-1:
    <<: *server
    ports: ["127.0.0.1:8000:8000"]
  server-2:
    <<: *server
    ports: ["127.0.0.1:8001:8000"]

volumes:
  data:
