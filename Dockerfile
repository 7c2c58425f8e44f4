ARG NODE_IMAGE=node:22-slim
ARG PYTHON_IMAGE=python:3.13-slim

FROM ${NODE_IMAGE} AS extension
WORKDIR /source/clients/extension
COPY clients/extension/package.json clients/extension/package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY pyproject.toml /source/
COPY shared/browserbridge_shared/secret_words.json /source/shared/browserbridge_shared/
COPY clients/extension ./
RUN npm run build

FROM ${PYTHON_IMAGE} AS install
WORKDIR /source
COPY requirements-cluster.lock ./
RUN python3 -m venv /opt/browserbridge \
    && /opt/browserbridge/bin/pip install --no-cache-dir --no-deps --require-hashes \
    -r requirements-cluster.lock
COPY pyproject.toml hatch_build.py README.md ./
COPY shared shared
COPY relay relay
COPY mcp_http mcp_http
COPY clients/python clients/python
COPY clients/cli clients/cli
COPY --from=extension /source/clients/extension/dist clients/extension/dist
RUN /opt/browserbridge/bin/pip install --no-cache-dir --no-deps .

FROM ${PYTHON_IMAGE}
RUN useradd --uid 10001 --home-dir /data --no-create-home --shell /usr/sbin/nologin bridge \
    && install -d -o bridge -g bridge -m 700 /data
COPY --from=install /opt/browserbridge /opt/browserbridge
# A published port cannot reach a container's loopback. Where it is published decides who connects.
ENV PATH=/opt/browserbridge/bin:$PATH \
    BROWSERBRIDGE_HOME=/data \
    WEBSOCKET_HOST=0.0.0.0 \
    MCP_HTTP_HOST=0.0.0.0 \
    container=browserbridge
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8787 8788
ENTRYPOINT ["browserbridge"]
CMD ["up"]
