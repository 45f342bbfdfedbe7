package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"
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
	// briefTimeout is for a request that the work can do without.
	briefTimeout = 20 * time.Second

	// CheckCredentials is the advice for a request that a bucket refuses.
	CheckCredentials = "check that there are AWS credentials (AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE), and that they may use this bucket"
)

// buckets keeps one client for each bucket, so that credentials are looked up
// once and connections are shared.
var buckets struct {
	sync.Mutex
	byName map[string]*blob.Bucket
}

// OpenBucket splits an s3:// URL into its bucket and key. Credentials and
// endpoint come from the usual AWS variables and files, and the region from the
// bucket. Without credentials, requests are unsigned. The bucket is shared: do not close it.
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
		cfg.Credentials = aws.AnonymousCredentials{} // which a public bucket allows
	} else {
		cfg.Credentials = marked{cfg.Credentials}
	}
	cfg.RetryMaxAttempts = cmp.Or(cfg.RetryMaxAttempts, s3Attempts)
	cfg.Region = cmp.Or(cfg.Region, defaultRegion)
	client := s3.NewFromConfig(cfg, func(o *s3.Options) {
		o.APIOptions = append(o.APIOptions, finishAborts)
		// Servers other than Amazon's seldom have a host name for each bucket,
		// or its newer checksums.
		if o.BaseEndpoint != nil {
			o.UsePathStyle = true
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
			o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		}
	})
	client = s3.New(client.Options(), func(o *s3.Options) { o.Region = cmp.Or(regionOf(ctx, client, name), o.Region) })
	return s3blob.OpenBucket(ctx, client, name, &s3blob.Options{RequestChecksumCalculation: client.Options().RequestChecksumCalculation})
}

// regionOf returns "" if the server does not say. Amazon's says it even as it refuses.
func regionOf(ctx context.Context, client *s3.Client, name string) string {
	ctx, cancel := context.WithTimeout(ctx, briefTimeout)
	defer cancel()
	answer, err := client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &name}, func(o *s3.Options) { o.RetryMaxAttempts = 2 })
	if refusal, ok := errors.AsType[*awshttp.ResponseError](err); ok && refusal.Response != nil && refusal.Response.Response != nil {
		return refusal.Response.Header.Get("X-Amz-Bucket-Region")
	} else if err != nil {
		return ""
	}
	return aws.ToString(answer.BucketRegion)
}

// finishAborts lets the request that discards a multipart upload outlive the
// cancellation that caused it. The parts would otherwise stay, and be paid for.
func finishAborts(stack *middleware.Stack) error {
	if stack.ID() != "AbortMultipartUpload" {
		return nil
	}
	detach := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), briefTimeout)
		defer cancel()
		return next.HandleInitialize(ctx, in)
	}
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("FinishAbort", detach), middleware.Before)
}

// ErrCredentials means that no request can succeed until the user acts.
var ErrCredentials = errors.New("the AWS credentials have expired or are not valid: renew them")

var credentialCodes = []string{"ExpiredToken", "TokenRefreshRequired", "InvalidToken", "InvalidAccessKeyId", "SignatureDoesNotMatch"}

// marked makes a failure to renew credentials match ErrCredentials.
type marked struct{ aws.CredentialsProvider }

func (m marked) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := m.CredentialsProvider.Retrieve(ctx)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("%w (%w)", ErrCredentials, err)
	}
	return credentials, err
}

// Explain cuts an error from a bucket down to its cause.
func Explain(err error) error {
	if api, ok := errors.AsType[smithy.APIError](err); ok && api.ErrorCode() == "NoSuchBucket" {
		return errors.New("no such bucket")
	} else if gcerrors.Code(err) == gcerrors.NotFound {
		return fs.ErrNotExist
	} else if errors.Is(err, ErrCredentials) {
		return err
	} else if ok && slices.Contains(credentialCodes, api.ErrorCode()) {
		return fmt.Errorf("%w (%s)", ErrCredentials, api.ErrorCode())
	} else if ok && api.ErrorCode() == "AccessDenied" {
		return errors.New("access denied: " + CheckCredentials)
	} else if ok {
		return fmt.Errorf("%s: %s", api.ErrorCode(), api.ErrorMessage())
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op
	}
	return err
}
