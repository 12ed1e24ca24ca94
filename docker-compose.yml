# There are no default secrets. docs/deployment.md shows how to put the three in a .env file.
services:
  ownhand:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 35s
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      OWNHAND_DATABASE_URL: postgresql://ownhand@database/ownhand
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      OWNHAND_MASTER_KEYS: ${OWNHAND_MASTER_KEYS:?set it in .env}
      OWNHAND_ADMIN_KEY: ${OWNHAND_ADMIN_KEY:?set it in .env}
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: ownhand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "ownhand"]
      interval: 5s
      retries: 12

volumes:
  database:
