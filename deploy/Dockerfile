# Build from the top of the repository: docker build -f deploy/Dockerfile .
FROM node:22-slim AS explorer
COPY web /web
RUN cd /web && npm ci --omit=dev --ignore-scripts && npm run build -- --outDir /built

FROM python:3.12-slim
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml README.md LICENSE /build/
COPY scripts /build/scripts
COPY src /build/src
COPY --from=explorer /built /build/src/loregraph/surfaces/explorer/built
RUN pip install --no-cache-dir "/build[all]" && rm -rf /build && useradd --create-home loregraph
USER loregraph
WORKDIR /home/loregraph
# The image holds the embedding model, so that a server needs no way out to the internet.
RUN loregraph --graph :memory: embed
EXPOSE 8000
HEALTHCHECK --timeout=20s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["loregraph"]
CMD ["serve", "--host", "0.0.0.0", "--log", "json", "--toolsets", "code,skills,findings"]
