# The image of `mergemine review-agent`. `mergemine review-image TAG` builds it; so does, in a checkout,
#   docker build --platform linux/amd64 -f envs/reviewer/Dockerfile -t TAG .
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BASE_IMAGE} AS system
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git python3 python3-pip-whl \
    && rm -rf /var/lib/apt/lists/*

# A stage of its own, so that a private index's address stays out of the image.
FROM system AS libraries
ARG PIP_INDEX_URL
COPY envs/reviewer/requirements.txt /tmp/
RUN python3 "$(echo /usr/share/python-wheels/pip-*.whl)/pip" install --quiet --no-cache-dir --no-compile --no-deps \
    --only-binary :all: --target /opt/reviewer --requirement /tmp/requirements.txt
# Every PR gets a fresh container, so leave the bytecode of what a request loads.
RUN PYTHONPATH=/opt/reviewer LITELLM_LOCAL_MODEL_COST_MAP=True python3 -c 'import litellm, openai.resources.chat'

FROM system
COPY --from=libraries /opt/reviewer /opt/reviewer
COPY scripts/mergemine /opt/reviewer/mergemine
ENV PYTHONPATH=/opt/reviewer LANG=C.UTF-8
# As root, since a runner may mount an output folder that no other user can write to.
# -P keeps the repository under review off the import path, wherever the container starts.
ENTRYPOINT ["python3", "-P", "-c", "from mergemine.cli import main; main()", "review-agent"]
CMD []
