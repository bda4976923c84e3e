# From the repository's root:  docker build -f deploy/Dockerfile -t zhengzi:0.1.0 .
# For CPUs, add --build-arg TARGET=cpu.

# Releases before 26.06 have critical vulnerabilities.
ARG TRITON_IMAGE=nvcr.io/nvidia/tritonserver:26.11-py3

FROM ${TRITON_IMAGE} AS base
ENV PATH=/opt/zhengzi/venv/bin:${PATH} \
    ZHENGZI_CACHE=/opt/zhengzi/cache

FROM base AS build
ARG TARGET=gpu
# The backend's stub is built for the image's Python, so the environment is made from that one.
ENV PIP_PYTHON=/opt/zhengzi/venv/bin/python PIP_NO_CACHE_DIR=1
RUN /usr/bin/python3 -m venv --without-pip /opt/zhengzi/venv \
 && /usr/bin/python3 -m pip install torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu
COPY . /source
# Exporting fills the cache, from which `serve` starts offline and without torch.
RUN /usr/bin/python3 -m pip install "/source[server,latin]" \
 && zhengzi export --target "${TARGET}" --output /tmp/repository \
 && /usr/bin/python3 -m pip uninstall --yes torch nvidia-pytriton \
 && chmod -R a+rX /opt/zhengzi

FROM base
ARG TARGET=gpu
COPY --from=build /opt/zhengzi /opt/zhengzi
ENV TARGET=${TARGET} HF_HUB_OFFLINE=1 HOME=/tmp
USER 10001:10001
EXPOSE 8001 8002
HEALTHCHECK --start-period=120s CMD ["zhengzi", "health"]
# The shell only fills in the target; `exec` hands its place, and SIGTERM, to the supervisor.
ENTRYPOINT ["sh", "-c", "exec zhengzi serve --tritonserver /opt/tritonserver/bin/tritonserver --host 0.0.0.0 --target \"$TARGET\" \"$@\"", "zhengzi"]
