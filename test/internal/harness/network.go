package harness

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net"
	"net/http"
	"testing"
	"time"
)

// FreeAddress reserves a loopback TCP address until the test ends, even while nothing listens on it.
//
// The port lies below the range that the kernel hands to outgoing connections, and holding the UDP port
// of the same number keeps the harness in other test processes off it.
func FreeAddress(t testing.TB) string {
	t.Helper()
	for range 1000 {
		address := fmt.Sprintf("127.0.0.1:%d", 20000+mathrand.IntN(10000))
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = claim.Close() })
		// Dialling, unlike listening, leaves no socket for a child that is being forked to inherit.
		if dial(address) != nil {
			return address
		}
	}
	t.Fatal("no free port on loopback")
	return ""
}

func dial(address string) error {
	conn, err := net.DialTimeout("tcp", address, Patience)
	if err != nil {
		return err
	}
	return conn.Close()
}

// Certificate is a self-signed certificate for 127.0.0.1 and localhost, and so its own authority.
type Certificate struct {
	CertFile, KeyFile string
	// TLS presents the certificate and trusts it, in a server or in a client.
	TLS *tls.Config
}

// NewCertificate makes a certificate and writes its files.
func NewCertificate(t testing.TB) Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "localhost"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	keyDER, err := x509.MarshalECPrivateKey(key)
	must(t, err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: keyDER})
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	must(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(pair.Leaf)
	return Certificate{
		CertFile: WriteFile(t, "tls.crt", string(certPEM)),
		KeyFile:  WriteFile(t, "tls.key", string(keyPEM)),
		TLS:      &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: roots},
	}
}

// Fetch makes a GET request, and returns the status code and the body.
func Fetch(client *http.Client, url string) (int, string, error) {
	return FetchWithin(Patience, client, url)
}

// FetchWithin is Fetch with a limit of its own.
func FetchWithin(limit time.Duration, client *http.Client, url string) (int, string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.StatusCode, string(body), err
}

// fetchOK is Fetch with any status but 200 as an error.
func fetchOK(client *http.Client, url string) (string, error) {
	status, body, err := Fetch(client, url)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("GET %s: %d %s", url, status, body)
	}
	return body, err
}

// answers returns a check that the URL answers 200.
func answers(client *http.Client, url string) func() error {
	return func() error {
		_, err := fetchOK(client, url)
		return err
	}
}
