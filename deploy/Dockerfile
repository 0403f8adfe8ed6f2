# Build from the top of the repository: docker build -f deploy/Dockerfile .
FROM python:3.11-slim AS build
WORKDIR /source
COPY deploy/requirements.txt ./
RUN python -m venv /opt/gateway && /opt/gateway/bin/pip install --no-cache-dir --no-deps -r requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY gateway gateway
COPY protocols protocols
RUN /opt/gateway/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
COPY --from=build /opt/gateway /opt/gateway
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home gateway && install -d -o gateway /home/gateway/citation-gateway-index
USER 10001
WORKDIR /home/gateway
# The service refuses to start on this address until it has auth.
ENV PATH=/opt/gateway/bin:$PATH GATEWAY_SERVER__HOST=0.0.0.0
EXPOSE 7777
HEALTHCHECK --interval=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7777/readyz', timeout=5)"]
CMD ["citation-gateway", "serve"]
