package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"
	"gocloud.dev/gcerrors"
)

const (
	// defaultRegion is Common Crawl's, and what other S3 servers expect.
	defaultRegion = "us-east-1"
	// s3Attempts is twice the SDK's, as a cluster's tasks meet S3's rate limit together.
	s3Attempts = 6
	// s3ReadTimeout ends a request to a server that has fallen silent.
	s3ReadTimeout = 2 * time.Minute
)

// buckets keeps one client for each bucket, so that credentials are looked up
// once and connections are shared.
var buckets struct {
	sync.Mutex
	byName map[string]*blob.Bucket
}

// OpenBucket splits an s3:// URL into its bucket and key. Credentials, region
// and endpoint come from the usual AWS variables and files. The bucket is
// shared: do not close it.
func OpenBucket(ctx context.Context, url string) (bucket *blob.Bucket, key string, err error) {
	name, key, _ := strings.Cut(strings.TrimPrefix(url, "s3://"), "/")
	if name == "" {
		return nil, "", errors.New("the URL names no bucket")
	}
	buckets.Lock()
	defer buckets.Unlock()
	if buckets.byName[name] == nil {
		if bucket, err = connect(ctx, name); err != nil {
			return nil, "", err
		}
		if buckets.byName == nil {
			buckets.byName = map[string]*blob.Bucket{}
		}
		buckets.byName[name] = bucket
	}
	return buckets.byName[name], key, nil
}

func connect(ctx context.Context, name string) (*blob.Bucket, error) {
	cfg, err := config.LoadDefaultConfig(ctx, config.WithLogger(logging.Nop{}),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithReadTimeout(s3ReadTimeout)))
	if err != nil {
		return nil, fmt.Errorf("AWS configuration: %w", err)
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, fmt.Errorf("no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE (%w)", err)
	}
	cfg.RetryMaxAttempts = cmp.Or(cfg.RetryMaxAttempts, s3Attempts)
	cfg.Region = cmp.Or(cfg.Region, defaultRegion)
	client := s3.NewFromConfig(cfg, func(o *s3.Options) {
		// Servers other than Amazon's seldom have a host name for each bucket,
		// or its newer checksums.
		if o.BaseEndpoint != nil {
			o.UsePathStyle = true
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
			o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		}
	})
	return s3blob.OpenBucket(ctx, client, name, &s3blob.Options{RequestChecksumCalculation: client.Options().RequestChecksumCalculation})
}

// Explain cuts an error from a bucket down to its cause.
func Explain(err error) error {
	if api, ok := errors.AsType[smithy.APIError](err); ok && api.ErrorCode() == "NoSuchBucket" {
		return errors.New("no such bucket")
	} else if gcerrors.Code(err) == gcerrors.NotFound {
		return fs.ErrNotExist
	} else if ok {
		return fmt.Errorf("%s: %s", api.ErrorCode(), api.ErrorMessage())
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op
	}
	return err
}
