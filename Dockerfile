FROM python:3.11-slim-trixie

# `backup` needs a pg_dump no older than the server, and this Debian release has Postgres 17.
RUN apt-get update && apt-get install -y --no-install-recommends postgresql-client && rm -rf /var/lib/apt/lists/*
ENV PYTHONUNBUFFERED=1 IATICLOUD_HOME=/data
WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --create-home --uid 1000 iaticloud \
    && install -d -o iaticloud -m 700 /data

USER iaticloud
WORKDIR /data
VOLUME /data
EXPOSE 8000 5555
CMD ["iaticloud", "service", "web", "--host", "0.0.0.0"]
