# The viewer as an image. docs/viewer.md says how to run it.
FROM docker.io/library/golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN .ci/binary /dossier

# CA certificates, /tmp and an unprivileged user; no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /dossier /usr/local/bin/dossier
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/dossier"]
CMD ["serve", "/records", "--trust", "/etc/dossier/trust.yaml", "--htpasswd", "/etc/dossier/htpasswd", "--tls-cert", "/etc/dossier/cert.pem", "--tls-key", "/etc/dossier/key.pem", "--listen", ":8080", "--log-format", "json"]
