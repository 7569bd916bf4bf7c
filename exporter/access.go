package exporter

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

var errNotLocal = errors.New("the status page and the API answer only at localhost on the exporter's own machine, " +
	"or through kubectl port-forward; to serve them to others, start it with --web.expose-status (in the chart, web.exposeStatus)")

// An accessRule returns why a request may not see the page or the API, or nil if it may.
type accessRule func(*http.Request) error

func allowAll(*http.Request) error { return nil }

// allowLocal checks the Host as well as the connection. Otherwise any web site could
// point a name of its own at 127.0.0.1, and read the API through a visitor's browser.
func allowLocal(r *http.Request) error {
	local, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if isTCP && local.IP.IsLoopback() && isLoopback(r.RemoteAddr) && isLoopback(r.Host) {
		return nil
	}
	return errNotLocal
}

// isLoopback takes a host with or without a port. It resolves no name.
func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback()
	}
	return strings.EqualFold(strings.TrimSuffix(host, "."), "localhost")
}
