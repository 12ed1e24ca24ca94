# There are no default secrets. docs/guides/production.md shows how to put the three in a .env file.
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
      # For the hosted page and OpenID Connect. Each is passed on if .env sets it.
      OWNHAND_PUBLIC_URL:
      OWNHAND_SITE_NAME:
      OWNHAND_LOGO: # a path in the container, so mount the file too
      OWNHAND_PRIVACY_URL:
      OWNHAND_SMTP_URL:
      OWNHAND_MAIL_FROM:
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

  # A mail catcher, for trying OpenID Connect: see docs/guides/openid-connect.md. Anyone who can open it can read the codes.
  mail:
    image: axllent/mailpit
    profiles: [trial]
    ports:
      - "127.0.0.1:8025:8025"

volumes:
  database:
