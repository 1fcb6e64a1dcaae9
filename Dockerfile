FROM python:3.11-slim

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
