package deploy

import (
	"crypto/tls"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// This file does a kubelet's part, as far as it can be done without containers.

func container(t *testing.T, pod corev1.Pod, name string) corev1.Container {
	t.Helper()
	i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == name })
	if i < 0 {
		t.Fatalf("the pod %s has no container %s", pod.Name, name)
	}
	return pod.Spec.Containers[i]
}

// startExporter runs the binary with the pod's arguments, volumes and account. Only the mount
// points and the listening address differ, and the token comes through a kubeconfig.
func startExporter(t *testing.T, pod corev1.Pod, apiServer string) *harness.Exporter {
	t.Helper()
	return startWithVolumes(t, pod, apiServer, t.TempDir())
}

// startWithVolumes keeps the pod's volumes under root, where syncVolumes can update them.
func startWithVolumes(t *testing.T, pod corev1.Pod, apiServer, root string) *harness.Exporter {
	t.Helper()
	plane := sharedPlane(t)
	c := container(t, pod, "taint-exporter")
	listen := fmt.Sprintf("--web.listen-address=:%d", c.Ports[0].ContainerPort)
	if !slices.Contains(c.Args, listen) {
		t.Fatalf("the arguments %q lack %s, so nothing would serve the container's port", c.Args, listen)
	}
	args := slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return arg == listen })

	syncVolumes(t, pod, root)
	for _, mount := range c.VolumeMounts {
		for i, arg := range args {
			args[i] = strings.Replace(arg, "="+mount.MountPath, "="+filepath.Join(root, mount.Name), 1)
		}
	}

	token := harness.WriteFile(t, "token", plane.Token(t, pod.Namespace, pod.Spec.ServiceAccountName))
	return harness.StartExporter(t, append(args, "--kubeconfig="+plane.KubeconfigFor(t, apiServer, token))...)
}

// syncVolumes mirrors the kubelet's AtomicWriter: each file is a link through ..data, and only that link is ever replaced.
func syncVolumes(t *testing.T, pod corev1.Pod, root string) {
	t.Helper()
	for _, mount := range container(t, pod, "taint-exporter").VolumeMounts {
		if mount.SubPath != "" {
			t.Fatalf("a kubelet would never update %s, which has a subPath", mount.MountPath)
		}
		volume := pod.Spec.Volumes[slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		folder := filepath.Join(root, mount.Name)
		must(t, os.MkdirAll(folder, 0o700))
		version, err := os.MkdirTemp(folder, "..")
		must(t, err)
		for name, content := range project(t, pod.Namespace, volume.Projected.Sources) {
			must(t, os.WriteFile(filepath.Join(version, name), content, 0o600))
			if err := os.Symlink(filepath.Join("..data", name), filepath.Join(folder, name)); !os.IsExist(err) {
				must(t, err)
			}
		}
		must(t, os.Symlink(filepath.Base(version), filepath.Join(folder, "..data_tmp")))
		must(t, os.Rename(filepath.Join(folder, "..data_tmp"), filepath.Join(folder, "..data")))
	}
}

func project(t *testing.T, namespace string, sources []corev1.VolumeProjection) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	for _, source := range sources {
		if source.ConfigMap != nil {
			for name, text := range fetch(t, &corev1.ConfigMap{ObjectMeta: named(namespace, source.ConfigMap.Name)}).Data {
				files[name] = []byte(text)
			}
			continue
		}
		data := fetch(t, &corev1.Secret{ObjectMeta: named(namespace, source.Secret.Name)}).Data
		if len(source.Secret.Items) == 0 {
			maps.Copy(files, data)
		}
		for _, item := range source.Secret.Items {
			files[item.Path] = data[item.Key]
		}
	}
	return files
}

// probe has no credentials and verifies no certificate, like a kubelet's.
func probe(c corev1.Container, p *corev1.Probe, address string) error {
	if p.TCPSocket != nil && p.TCPSocket.Port.StrVal == c.Ports[0].Name {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	}
	if p.HTTPGet == nil || p.HTTPGet.Port.StrVal != c.Ports[0].Name {
		return fmt.Errorf("%v does not probe the container's port", p)
	}
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	status, body, err := harness.Fetch(client, strings.ToLower(string(p.HTTPGet.Scheme))+"://"+address+p.HTTPGet.Path)
	if err == nil && status >= http.StatusBadRequest {
		return fmt.Errorf("%s: %d %s", p.HTTPGet.Path, status, body)
	}
	return err
}
