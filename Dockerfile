FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -X github.com/shelf-skills/shelf/cmd/internal/cli.version=$VERSION" -o /out/shelf ./cmd/shelf && mkdir /out/empty

# The image has no shell and no git, so git sources need another base.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/shelf /usr/local/bin/shelf
COPY --from=build --chown=65532:65532 /out/empty /data
COPY --from=build --chown=65532:65532 /out/empty /project
COPY --from=build --chown=65532:65532 /out/empty /tmp
ENV HOME=/data SHELF_HOME=/data
USER 65532:65532
WORKDIR /project
VOLUME /data
EXPOSE 5000
ENTRYPOINT ["/usr/local/bin/shelf"]
CMD ["--help"]
