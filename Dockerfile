# See docs/deployment.md. BASE is any glibc image whose python3 is 3.11 and has venv.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS build
# A page or a folder with torch's CPU wheels. PyPI's torch brings several GB of CUDA.
ARG TORCH_SOURCE=https://download.pytorch.org/whl/cpu/torch/
ENV PATH=/opt/rnnviz/bin:$PATH
COPY deploy/requirements.lock /source/
WORKDIR /source
# What is removed serves only to test those packages, or to compile against them.
RUN python3 -m venv /opt/rnnviz \
    && pip install --no-cache-dir --no-deps --only-binary :all: --find-links "$TORCH_SOURCE" -r requirements.lock \
    && rm -rf /opt/rnnviz/lib/*/site-packages/torch/test /opt/rnnviz/lib/*/site-packages/*/include \
    && find /opt/rnnviz/lib/*/site-packages/torch/bin -type f ! -name torch_shm_manager -delete \
    && find /opt/rnnviz/lib -type d -name tests -prune -exec rm -rf {} +
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && pip check \
    && pip uninstall --yes pip \
    && cp deploy/entrypoint.py deploy/healthcheck.py /opt/rnnviz/ \
    && python /opt/rnnviz/entrypoint.py --compile-kernels

FROM ${BASE}
# A base may come without the standard library's bytecode, and a read-only container would compile it at every start.
RUN python3 -c 'import compileall, os; compileall.compile_dir(os.path.dirname(os.__file__), quiet=2)'
COPY --from=build /opt/rnnviz /opt/rnnviz
# BLAS would start a thread for each core of the host, whatever the container's share. Each worker uses one.
ENV PATH=/opt/rnnviz/bin:$PATH \
    HOME=/tmp \
    PYTHONUNBUFFERED=1 \
    OMP_NUM_THREADS=1 \
    OPENBLAS_NUM_THREADS=1 \
    STREAMLIT_SERVER_HEADLESS=true \
    STREAMLIT_SERVER_PORT=8501
USER 10001:10001
EXPOSE 8501
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s --retries=6 CMD ["python", "/opt/rnnviz/healthcheck.py"]
ENTRYPOINT ["python", "/opt/rnnviz/entrypoint.py"]
CMD ["--host", "0.0.0.0"]
