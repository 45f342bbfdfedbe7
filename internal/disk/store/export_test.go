package store

import "time"

// ShortenLease makes a folder on S3 renew its locks, and outwait dead ones, quickly.
func ShortenLease(f Folder) {
	f.(*bucketFolder).lease = leaseTiming{renewal: 100 * time.Millisecond, term: 2 * time.Second}
}

// DeadClaim is the name of a claim on the lock "run" that nobody renews.
const DeadClaim = lockPrefix + "run.DEAD"
