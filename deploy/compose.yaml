# ZHENGZI_API_KEY=... docker compose -f deploy/compose.yaml up --build
services:
  zhengzi:
    image: zhengzi:0.1.0
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        TARGET: gpu # Without a GPU: cpu, and delete `deploy` below.
    command: ["--dictionaries", "/dictionaries"]
    environment:
      ZHENGZI_API_KEY: ${ZHENGZI_API_KEY:?choose a key for callers to send}
    # This machine only. Add TLS before publishing 8001 more widely.
    ports: ["127.0.0.1:8001:8001", "127.0.0.1:8002:8002"]
    volumes: ["./dictionaries:/dictionaries:ro"]
    shm_size: 1gb
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    # --drain-timeout, and time for Triton to close.
    stop_grace_period: 75s
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
