# Replicas of rnnviz behind nginx, at http://localhost:8080/rnn/. See docs/deployment.md.
#
#   COOKIE_SECRET=$(openssl rand -hex 32) docker compose -f deploy/compose.yaml up --build

name: rnnviz

x-confined: &confined
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 5s
  logging:
    driver: local  # rotates

services:
  app:
    <<: *confined
    build: ..
    deploy:
      replicas: ${REPLICAS:-2}
    mem_limit: ${REPLICA_MEMORY:-2g}
    env_file:
      - path: .env  # any RNNVIZ_ or STREAMLIT_ variable
        required: false
    environment:
      STREAMLIT_SERVER_BASE_URL_PATH: ${BASE_PATH:-/rnn/}
      STREAMLIT_SERVER_COOKIE_SECRET: ${COOKIE_SECRET:?set it to a long random text, in the environment or in deploy/.env}
    networks: [replicas]

  proxy:
    <<: *confined
    image: docker.io/nginxinc/nginx-unprivileged:1.30-alpine
    command: [nginx, -p, /tmp, -c, nginx.conf, -g, "daemon off;"]
    environment:
      NGINX_ENTRYPOINT_LOCAL_RESOLVERS: "1"
      NGINX_ENVSUBST_OUTPUT_DIR: /tmp
      PROXY_BASE_PATH: ${BASE_PATH:-/rnn/}
      PROXY_LISTEN: "8080"
      PROXY_REPLICAS: server app:8501 resolve;
    volumes:
      - ./nginx.conf.template:/etc/nginx/templates/nginx.conf.template:ro
    ports: ["${PUBLISH:-8080}:8080"]
    networks: [default, replicas]
    depends_on:
      app:
        condition: service_healthy

networks:
  replicas:
    internal: true  # the app needs no other host
