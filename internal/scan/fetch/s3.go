package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"

	"github.com/threadmill/threadmill/internal/disk/store"
)

// getS3 asks once for the bytes from start up to end.
func getS3(ctx context.Context, url string, start, end int64) (reply, error) {
	bucket, key, err := store.OpenBucket(ctx, url)
	if err != nil {
		return reply{}, finalError{err}
	}
	length := int64(ToEnd)
	if end != ToEnd {
		length = end - start
	}
	body, err := bucket.NewRangeReader(ctx, key, start, length, &blob.ReaderOptions{BeforeRead: withoutRetries})
	if err != nil {
		return s3Refusal(err, start)
	}
	r := reply{body: body, start: start, Info: Info{Size: body.Size()}}
	if object := (s3.GetObjectOutput{}); body.As(&object) {
		r.Version = aws.ToString(object.ETag)
	}
	return r, nil
}

// withoutRetries leaves retrying to the Stream, which shares its pauses.
func withoutRetries(as func(any) bool) error {
	if options := new([]func(*s3.Options)); as(&options) {
		*options = append(*options, func(o *s3.Options) { o.Retryer = aws.NopRetryer{} })
	}
	return nil
}

func s3Refusal(err error, start int64) (reply, error) {
	refusal, ok := errors.AsType[*awshttp.ResponseError](err)
	if !ok || refusal.HTTPStatusCode() == 0 || errors.Is(store.Explain(err), store.ErrCredentials) {
		return reply{}, store.Explain(err)
	}
	status := &StatusError{Code: refusal.HTTPStatusCode()}
	switch {
	case status.Code == http.StatusRequestedRangeNotSatisfiable && start == 0:
		return reply{body: io.NopCloser(http.NoBody)}, nil // only an empty file lacks its first byte
	case status.Code == http.StatusRequestedRangeNotSatisfiable:
		return reply{}, finalError{ErrPastEnd}
	case status.Code == http.StatusForbidden:
		return reply{}, fmt.Errorf("%w: %s", status, store.CheckCredentials)
	case status.Code == http.StatusMovedPermanently:
		return reply{}, fmt.Errorf("%w: set AWS_REGION to the bucket's region", status)
	}
	return reply{}, status
}
