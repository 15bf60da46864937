FROM python:3.13-slim AS build
WORKDIR /source
RUN python -m venv /opt/pawlab
COPY requirements.txt .
RUN /opt/pawlab/bin/pip install --no-cache-dir --requirement requirements.txt \
    && cd /opt/pawlab/lib/python3.*/site-packages \
    && find pandas scipy -type d -name tests -prune -exec rm -r {} +
COPY . .
RUN /opt/pawlab/bin/pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --system --uid 10001 --no-create-home pawlab \
    && install --directory --owner pawlab --mode 700 /data
COPY --from=build /opt/pawlab /opt/pawlab
ENV PATH=/opt/pawlab/bin:$PATH PAWLAB_DATA=/data MPLCONFIGDIR=/tmp/matplotlib PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["pawlab"]
CMD ["serve", "--host", "0.0.0.0"]
