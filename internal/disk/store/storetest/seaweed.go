package storetest

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/threadmill/threadmill/internal/disk/store"
)

const (
	seaweedStartLimit = 2 * time.Minute
	seaweedIdentities = `{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
		"credentials": [{"accessKey": "test-key", "secretKey": "test-secret"}]}]}`
)

// StartS3 starts SeaweedFS on loopback for the length of the test, points the
// AWS variables at it, and returns the s3:// URL of an empty bucket. Without
// weed on the PATH the test is skipped, except in CI.
func StartS3(t testing.TB) string {
	t.Helper()
	return WatchS3(t, nil)
}

// WatchS3 is StartS3, and shows each request to watch, unless that is nil.
func WatchS3(t testing.TB, watch func(*http.Request)) string {
	t.Helper()
	weed, err := exec.LookPath("weed")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("weed (SeaweedFS) is not on the PATH")
	}
	dir := t.TempDir()
	identities, logName := filepath.Join(dir, "identities.json"), filepath.Join(dir, "log")
	must(t, os.WriteFile(identities, []byte(seaweedIdentities), 0o600))
	ports := freePorts(t, 8)
	server := exec.Command(weed, "-logtostderr", "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-dir="+dir, "-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=1MiB", "-master.peers=none",
		"-s3", "-s3.config="+identities, "-s3.port.iceberg=0")
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		server.Args = append(server.Args, "-"+service+".port="+ports[2*i], "-"+service+".port.grpc="+ports[2*i+1])
	}
	server.Env = []string{"HOME=" + dir}
	log, err := os.Create(logName)
	must(t, err)
	server.Dir, server.Stderr = dir, log
	must(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill() // it may have died already
		_ = server.Wait()         // which reports the kill
		log.Close()
	})

	endpoint := "http://127.0.0.1:" + ports[0]
	if watch != nil {
		proxy := httptest.NewServer(&httputil.ReverseProxy{ErrorLog: slog.NewLogLogger(slog.DiscardHandler, 0), Rewrite: func(r *httputil.ProxyRequest) {
			watch(r.In)
			r.Out.URL.Scheme, r.Out.URL.Host = "http", "127.0.0.1:"+ports[0]
		}})
		t.Cleanup(proxy.Close)
		endpoint = proxy.URL
	}
	UseEndpoint(t, endpoint)
	url := "s3://test-" + ports[0] // clients are kept by bucket name
	for deadline := time.Now().Add(seaweedStartLimit); ; time.Sleep(200 * time.Millisecond) {
		if err = makeBucket(t.Context(), url); err == nil {
			return url
		} else if time.Now().After(deadline) {
			output, _ := os.ReadFile(logName)
			t.Fatalf("SeaweedFS did not start: %v\n%s", err, output)
		}
	}
}

// UseEndpoint points the AWS variables at a test's own server, and away from
// the machine's own configuration.
func UseEndpoint(t testing.TB, endpoint string) {
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL":            endpoint,
		"AWS_ENDPOINT_URL_S3":         endpoint,
		"AWS_ACCESS_KEY_ID":           "test-key",
		"AWS_SECRET_ACCESS_KEY":       "test-secret",
		"AWS_SESSION_TOKEN":           "",
		"AWS_PROFILE":                 "",
		"AWS_EC2_METADATA_DISABLED":   "true",
		"AWS_CONFIG_FILE":             os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
}

// makeBucket succeeds once the bucket exists and takes a file.
func makeBucket(ctx context.Context, url string) error {
	bucket, _, err := store.OpenBucket(ctx, url)
	if err != nil {
		return err
	}
	var client *s3.Client
	if !bucket.As(&client) {
		return fmt.Errorf("%s is no S3 bucket", url)
	}
	name := url[len("s3://"):]
	// If this fails for any reason but an earlier success, so does the write.
	_, _ = client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &name}, func(o *s3.Options) { o.RetryMaxAttempts = 1 })
	if _, err := client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &name}, func(o *s3.Options) { o.RetryMaxAttempts = 1 }); err != nil {
		return err
	}
	// A small file would stay in the filer, and not show that a volume is ready.
	if err := bucket.WriteAll(ctx, "ready", make([]byte, 1<<20), nil); err != nil {
		return err
	}
	return bucket.Delete(ctx, "ready")
}

func freePorts(t testing.TB, n int) []string {
	ports := make([]string, n)
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close() // only at the end, so that the ports differ
		ports[i] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
