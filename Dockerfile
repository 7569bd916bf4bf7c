ARG GO_IMAGE=golang:1.26

# The compiler runs natively and cross-compiles, so no platform needs emulation.
FROM --platform=$BUILDPLATFORM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
ARG VERSION=dev
ARG REVISION=unknown
# The same flags as make/dist.mk.
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -buildvcs=false \
    -ldflags "-s -w -X github.com/prometheus/common/version.Version=$VERSION -X github.com/prometheus/common/version.Revision=$REVISION" \
    -o /out/taint-exporter ./cmd/taint-exporter

FROM scratch
ARG VERSION=dev
ARG REVISION=unknown
LABEL org.opencontainers.image.title="taint-exporter" \
      org.opencontainers.image.description="Prometheus exporter for Kubernetes taints, blocked pods and eviction deadlines" \
      org.opencontainers.image.version=$VERSION \
      org.opencontainers.image.revision=$REVISION
# For an Alertmanager behind a publicly signed certificate.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /out/taint-exporter /bin/taint-exporter
# Numeric, so that the kubelet can verify runAsNonRoot.
USER 65534:65534
EXPOSE 10466
ENTRYPOINT ["/bin/taint-exporter"]
