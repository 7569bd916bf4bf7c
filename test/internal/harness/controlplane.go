package harness

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// Controllers that tests commonly run.
const (
	// TaintEviction brings DaemonSets with it or, before Kubernetes 1.33, a NodeLifecycle that declares no node dead.
	TaintEviction = "taint-eviction-controller"
	// NodeLifecycle marks every node unreachable whose Lease nobody renews.
	NodeLifecycle = "node-lifecycle-controller"
	DaemonSets    = "daemonset-controller"
	Deployments   = "deployment-controller"
	ReplicaSets   = "replicaset-controller"
)

// Options choose what a control plane runs. The zero value is etcd and the API server alone.
type Options struct {
	// Controllers are those of kube-controller-manager, which runs only if there are some.
	Controllers []string
	Scheduler   bool
	// StreamingLists takes an etcd that lets the API server stream lists. Otherwise clients fall back to LIST.
	StreamingLists bool
	// DisabledAdmission replaces the default, "ServiceAccount,TaintNodesByCondition": no controller makes
	// service accounts, and no kubelet earns the removal of a new node's not-ready taint.
	DisabledAdmission string

	EtcdFlags, APIServerFlags, ControllerManagerFlags, SchedulerFlags []string
}

// ControlPlane is a running Kubernetes control plane, and its administrator's client.
type ControlPlane struct {
	// URL is the API server's, which presents Certificate.
	URL         string
	Certificate Certificate
	// Kubeconfig is the path of the administrator's; Config is the same for client-go.
	Kubeconfig string
	Config     *rest.Config

	// A component that was not asked for is nil. To restart the controller manager use ChangeLeader.
	Etcd, APIServer, ControllerManager, Scheduler *Process

	etcd       etcdMember
	client     *rest.RESTClient
	namespaces sync.Map
	stalls     *stallMeter
}

// StartControlPlane starts a control plane, and waits until it is ready.
func StartControlPlane(t testing.TB, options Options) *ControlPlane {
	t.Helper()
	Tool(t, "kube-apiserver") // Skip before anything has started.
	c := &ControlPlane{Certificate: NewCertificate(t)}
	c.stalls = &stallMeter{probe: c.probeWrite}
	c.startEtcd(t, options)
	c.startAPIServer(t, options)

	// At their default rates the components would queue their requests, and so act late.
	common := []string{"--kubeconfig=" + c.Kubeconfig, "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=1000"}
	if options.Scheduler {
		c.Scheduler = StartProcess(t, Tool(t, "kube-scheduler"),
			flags(common, options.SchedulerFlags, "--leader-elect=false")...)
	}
	if len(options.Controllers) > 0 {
		c.startControllerManager(t, options, common)
	}
	return c
}

func (c *ControlPlane) startControllerManager(t testing.TB, options Options, common []string) {
	t.Helper()
	// A leader that cannot renew its Lease exits, which a busy machine must not cause.
	own := []string{"--leader-elect-lease-duration=5m", "--leader-elect-renew-deadline=4m"}
	controllers := slices.Clone(options.Controllers)
	// The eviction controller reads an index of pods by node that it leaves to others to build.
	if slices.Contains(controllers, TaintEviction) && !slices.Contains(controllers, NodeLifecycle) {
		if MinorVersion(t) >= 33 {
			controllers = append(controllers, DaemonSets)
		} else {
			controllers = append(controllers, NodeLifecycle)
			own = append(own, "--node-monitor-period=24h", "--node-monitor-grace-period=48h", "--node-startup-grace-period=48h")
		}
	}
	own = append(own, "--controllers="+strings.Join(controllers, ","))
	c.ControllerManager = startProcess(t, func() error { return c.hasLeader(t) }, Tool(t, "kube-controller-manager"),
		flags(common, options.ControllerManagerFlags, own...)...)
}

// MinorVersion is that of the Kubernetes programs.
func MinorVersion(t testing.TB) int {
	t.Helper()
	var minor int
	_, err := fmt.Sscanf(MustRun(t, Tool(t, "kube-apiserver"), "--version"), "Kubernetes v1.%d", &minor)
	must(t, err)
	return minor
}

// flags puts the test's own flags last, where they win.
func flags(common, extra []string, own ...string) []string {
	return slices.Concat(own, common, extra)
}

func (c *ControlPlane) startAPIServer(t testing.TB, options Options) {
	t.Helper()
	address := FreeAddress(t)
	token := rand.Text()
	host, port, err := net.SplitHostPort(address)
	must(t, err)
	c.URL = "https://" + address
	c.Kubeconfig = c.KubeconfigFor(t, c.URL, WriteFile(t, "token", token))
	c.Config = &rest.Config{
		Host: c.URL, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAFile: c.Certificate.CertFile},
		QPS: -1, UserAgent: "harness", WarningHandler: rest.NoWarnings{},
	}
	c.client, err = newClient(c.Config)
	must(t, err)

	var gates []string
	if options.StreamingLists {
		gates = []string{"--feature-gates=WatchList=true"} // Off by default in some releases.
		if MinorVersion(t) < 31 {
			// Without this the server's cache never learns that it is fresh, and every streaming list times out.
			gates = append(gates, "--feature-gates=ConsistentListFromCache=true")
		}
	}
	key := c.Certificate.KeyFile
	c.APIServer = startProcess(t, answers(c.client.Client, c.URL+"/readyz"), Tool(t, "kube-apiserver"), flags(gates, options.APIServerFlags,
		"--etcd-servers="+c.etcd.url, "--bind-address="+host, "--advertise-address="+host, "--secure-port="+port,
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24",
		"--tls-cert-file="+c.Certificate.CertFile, "--tls-private-key-file="+key,
		"--token-auth-file="+WriteFile(t, "tokens.csv", token+",admin,admin,system:masters\n"), "--authorization-mode=RBAC",
		"--service-account-key-file="+key, "--service-account-signing-key-file="+key,
		"--service-account-issuer=https://kubernetes.default.svc",
		"--disable-admission-plugins="+cmp.Or(options.DisabledAdmission, "ServiceAccount,TaintNodesByCondition"))...)
}

// KubeconfigFor writes a kubeconfig that reaches the API server at the URL, its own or a proxy's, with
// the token in a file, and returns its path.
func (c *ControlPlane) KubeconfigFor(t testing.TB, url, tokenFile string) string {
	t.Helper()
	return WriteFile(t, "kubeconfig", fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: test, user: {tokenFile: %q}}]
contexts: [{name: test, context: {cluster: test, user: test}}]
`, url, c.Certificate.CertFile, tokenFile))
}

// Kubectl runs kubectl as the administrator, and returns its standard output.
func (c *ControlPlane) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	return MustRun(t, Tool(t, "kubectl"), append([]string{"--kubeconfig=" + c.Kubeconfig}, args...)...)
}

// ChangeLeader kills the controller manager and waits until a new one holds the Lease.
func (c *ControlPlane) ChangeLeader(t testing.TB) {
	t.Helper()
	c.ControllerManager.Kill()
	// Releasing the Lease spares the wait for it to run out.
	lease := leaderLease()
	c.Update(t, lease, func() { lease.Spec.HolderIdentity = nil })
	c.ControllerManager.Start(t)
}

func (c *ControlPlane) hasLeader(t testing.TB) error {
	t.Helper()
	if lease := leaderLease(); !c.Get(t, lease) || lease.Spec.HolderIdentity == nil {
		return errors.New("no controller manager holds the Lease")
	}
	return nil
}

func leaderLease() *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "kube-controller-manager"}}
}
