package awsconfig

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
)

// No request is sent.
func TestEndpoints(t *testing.T) {
	const general, own = "http://127.0.0.1:1", "http://127.0.0.1:2"
	profile := config.SharedConfig{Services: config.Services{ServiceValues: map[string]map[string]string{"dynamodb": {"endpoint_url": own}}}}
	t.Setenv("AWS_ENDPOINT_URL_DYNAMODB", "")
	for _, c := range []struct {
		region  string
		sources []any
		want    string
	}{
		{"eu-west-1", nil, "https://dynamodb.eu-west-1.amazonaws.com"},
		{"cn-north-1", nil, "https://dynamodb.cn-north-1.amazonaws.com.cn"},
		{"us-east-1", []any{config.EnvConfig{UseFIPSEndpoint: aws.FIPSEndpointStateEnabled}}, "https://dynamodb-fips.us-east-1.amazonaws.com"},
		{"us-gov-west-1", []any{config.EnvConfig{UseFIPSEndpoint: aws.FIPSEndpointStateEnabled}}, "https://dynamodb.us-gov-west-1.amazonaws.com"},
		{"eusc-de-east-1", nil, "https://dynamodb.eusc-de-east-1.amazonaws.eu"},
		{"us-east-1", []any{config.EnvConfig{}, profile}, own},
		{"us-east-1", []any{config.EnvConfig{BaseEndpoint: general}, profile}, general},
		{"us-east-1", []any{config.EnvConfig{IgnoreConfiguredEndpoints: new(true)}, profile}, "https://dynamodb.us-east-1.amazonaws.com"},
	} {
		if got := Endpoint(t.Context(), aws.Config{Region: c.region, ConfigSources: c.sources}, "DYNAMODB", "dynamodb"); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestPartitions(t *testing.T) {
	for region, want := range map[string]string{
		"": "aws", "eu-west-1": "aws", "cn-north-1": "aws-cn", "us-gov-west-1": "aws-us-gov", "eusc-de-east-1": "aws-eusc", "us-isob-east-1": "aws-iso-b",
	} {
		if got := Partition(region); got != want {
			t.Errorf("%s is in %s, want %s", region, got, want)
		}
	}
}
