# From the repository's root: docker build -f deploy/Dockerfile -t azul-arena .

# The full image has the C compiler that the rules are compiled with.
FROM python:3.11-bookworm AS build
WORKDIR /source
COPY LICENSE README.md constraints.txt pyproject.toml setup.py ./
COPY server server
COPY plugins plugins
COPY clients/python clients/python
COPY clients/web/azul_table clients/web/azul_table
RUN python -m venv /opt/azul \
    && AZUL_REQUIRE_COMPILED=1 /opt/azul/bin/pip install --no-cache-dir -c constraints.txt ".[postgres]"

FROM python:3.11-slim-bookworm
COPY --from=build /opt/azul /opt/azul
RUN useradd --uid 10001 --create-home --home-dir /var/lib/azul azul
USER 10001
# With no AZUL_DATABASE, matches are kept under this folder: mount a volume on it.
WORKDIR /var/lib/azul
# A server with keys also needs AZUL_TLS_CERT and AZUL_TLS_KEY, or AZUL_BEHIND_PROXY=true.
ENV PATH="/opt/azul/bin:$PATH" AZUL_HOST=0.0.0.0 AZUL_HTTP_PORT=8080
EXPOSE 50051 8080
HEALTHCHECK --interval=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz')"]
ENTRYPOINT ["azul"]
CMD ["serve"]
