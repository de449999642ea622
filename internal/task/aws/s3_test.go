package aws

import (
	"net/http/httptest"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

func TestS3(t *testing.T) {
	t.Run("mounted", func(t *testing.T) { checkS3(newBench(t, nowhere, "s3://lake="+t.TempDir())) })
	t.Run("served", func(t *testing.T) {
		backend := s3mem.New()
		if err := backend.CreateBucket("lake"); err != nil {
			t.Fatal(err)
		}
		server := httptest.NewServer(gofakes3.New(backend).Server())
		defer server.Close()
		checkS3(newBench(t, server.URL))
	})
}

func checkS3(b *bench) {
	do := func(action, parameters string) object {
		b.t.Helper()
		return b.run("aws-sdk:s3:"+action, `{"Bucket":"lake",`+parameters+`}`)
	}
	keys := func(listing object) (all []any) {
		for _, item := range list(listing, "Contents") {
			all = append(all, item.(object)["Key"])
		}
		return all
	}
	do("putObject", `"Key":"in/a b.json","Body":{"n":1,"a":2},"ContentType":"application/json"`)
	do("putObject", `"Key":"in/deep/c.txt","Body":"text"`)
	do("copyObject", `"Key":"inner.json","CopySource":"lake/in/a%20b.json"`)
	b.expect(pick(do("getObject", `"Key":"inner.json"`), "Body", "ContentLength"), `{"Body":"{\"n\":1,\"a\":2}","ContentLength":13}`)
	b.expect(do("headObject", `"Key":"in/deep/c.txt"`)["ContentLength"], "6")

	page := do("listObjectsV2", `"Prefix":"in","MaxKeys":2`)
	b.expect(keys(page), `["in/a b.json","in/deep/c.txt"]`)
	b.expect(keys(do("listObjectsV2", `"Prefix":"in","ContinuationToken":"`+text(page, "NextContinuationToken")+`"`)), `["inner.json"]`)
	b.expect(pick(do("listObjectsV2", `"Prefix":"in/","Delimiter":"/"`), "CommonPrefixes", "KeyCount", "IsTruncated"),
		`{"CommonPrefixes":[{"Prefix":"in/deep/"}],"IsTruncated":false,"KeyCount":2}`)

	do("deleteObject", `"Key":"inner.json"`)
	do("deleteObjects", `"Delete":{"Objects":[{"Key":"in/a b.json"},{"Key":"never"}]}`)
	b.expect(keys(do("listObjectsV2", `"Prefix":""`)), `["in/deep/c.txt"]`)
	for _, action := range []string{"getObject", "headObject"} {
		b.expect(b.fails("arn:aws:states:eu-west-1:111122223333:aws-sdk:s3:"+action, `{"Bucket":"lake","Key":"inner.json"}`), "S3.NoSuchKeyException")
	}
}
