package store_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/threadmill/threadmill/internal/disk/store"
	"github.com/threadmill/threadmill/internal/disk/store/storetest"
)

// mockS3 returns the URL of a bucket with a new name, as clients are kept by name.
func mockS3(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	storetest.UseEndpoint(t, server.URL)
	return "s3://mock-" + server.URL[strings.LastIndexByte(server.URL, ':')+1:]
}

func TestAPublicBucketNeedsNoCredentials(t *testing.T) {
	bucket := mockS3(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, "open")
	})
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	if data, err := store.ReadFile(open(t, bucket), "a"); string(data) != "open" {
		t.Errorf("%q, %v", data, err)
	}
}

func TestEachBucketIsAskedInItsOwnRegion(t *testing.T) {
	bucket := mockS3(t, func(w http.ResponseWriter, r *http.Request) {
		region := strings.Split(strings.Split(r.URL.Path, "/")[1], "-in-")[1]
		if w.Header().Set("X-Amz-Bucket-Region", region); !strings.Contains(r.Header.Get("Authorization"), "/"+region+"/s3/") {
			w.WriteHeader(http.StatusMovedPermanently)
		}
		fmt.Fprint(w, region)
	})
	for _, region := range []string{"eu-west-1", "us-east-1", "ap-south-1"} {
		if data, err := store.ReadFile(open(t, bucket+"-in-"+region), "a"); string(data) != region {
			t.Errorf("%s: %q, %v", region, data, err)
		}
	}
}

func TestAnUploadThatEndsBadlyLeavesNoParts(t *testing.T) {
	for _, refuseParts := range []bool{false, true} {
		var begun, aborted atomic.Int32
		folder := open(t, mockS3(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			switch {
			case r.URL.Query().Has("uploads"):
				begun.Add(1)
				fmt.Fprint(w, "<InitiateMultipartUploadResult><UploadId>u</UploadId></InitiateMultipartUploadResult>")
			case r.Method == http.MethodDelete && r.URL.Query().Get("uploadId") == "u":
				aborted.Add(1)
			case r.Method == http.MethodPut && refuseParts:
				w.WriteHeader(http.StatusForbidden)
			}
		}))
		w, err := folder.Create("large")
		must(t, err)
		if _, err = w.Write(make([]byte, 48<<20)); refuseParts && err == nil {
			err = w.Commit()
		}
		if w.Abort(); (err != nil) != refuseParts || begun.Load() != 1 || aborted.Load() != 1 {
			t.Errorf("parts refused %v: %d uploads begun and %d aborted; %v", refuseParts, begun.Load(), aborted.Load(), err)
		}
	}
}
