package awsconfig

import (
	"cmp"
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
)

// Endpoint finds a service's URL as the SDK does: in the variables, in the profile, or else by the
// region. The id is as in AWS_ENDPOINT_URL_ID, and the prefix is that of the service's hosts.
func Endpoint(ctx context.Context, settings aws.Config, id, prefix string) string {
	var variables config.EnvConfig
	var profile config.SharedConfig
	for _, source := range settings.ConfigSources {
		switch source := source.(type) {
		case config.EnvConfig:
			variables = source
		case config.SharedConfig:
			profile = source
		}
	}
	url := aws.ToString(settings.BaseEndpoint)
	if settings.ConfigSources != nil && !aws.ToBool(cmp.Or(variables.IgnoreConfiguredEndpoints, profile.IgnoreConfiguredEndpoints)) {
		ofVariables, _, _ := variables.GetServiceBaseEndpoint(ctx, id)
		ofProfile, _, _ := profile.GetServiceBaseEndpoint(ctx, id)
		url = cmp.Or(ofVariables, variables.BaseEndpoint, ofProfile, url)
	}
	if cmp.Or(variables.UseFIPSEndpoint, profile.UseFIPSEndpoint) == aws.FIPSEndpointStateEnabled && !isAlwaysFIPS(prefix, settings.Region) {
		prefix += "-fips"
	}
	return cmp.Or(url, "https://"+prefix+"."+settings.Region+"."+Domain(settings.Region))
}

// isAlwaysFIPS is about the services that in GovCloud have no other host than that of FIPS.
func isAlwaysFIPS(prefix, region string) bool {
	switch prefix {
	case "cloudformation", "dynamodb", "elasticmapreduce", "rds", "sns", "sts":
		return strings.HasPrefix(region, "us-gov-")
	}
	return prefix == "states" && region == "us-gov-west-1"
}

// Partition is that of the ARNs of a region.
func Partition(region string) string { name, _ := partitionOf(region); return name }

// Domain is that of the hosts of a region.
func Domain(region string) string { _, domain := partitionOf(region); return domain }

func partitionOf(region string) (name, domain string) {
	for _, p := range []struct{ start, name, domain string }{
		{"cn-", "aws-cn", "amazonaws.com.cn"},
		{"us-gov-", "aws-us-gov", "amazonaws.com"},
		{"eusc-", "aws-eusc", "amazonaws.eu"},
		{"us-iso-", "aws-iso", "c2s.ic.gov"},
		{"us-isob-", "aws-iso-b", "sc2s.sgov.gov"},
		{"eu-isoe-", "aws-iso-e", "cloud.adc-e.uk"},
		{"us-isof-", "aws-iso-f", "csp.hci.ic.gov"},
	} {
		if strings.HasPrefix(region, p.start) {
			return p.name, p.domain
		}
	}
	return "aws", "amazonaws.com"
}

// EndpointIn returns the URL that some variables give a service, if they give one and do not say to ignore it.
func EndpointIn(variables map[string]string, id string) string {
	if strings.EqualFold(variables["AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"], "true") {
		return ""
	}
	return cmp.Or(variables["AWS_ENDPOINT_URL_"+id], variables["AWS_ENDPOINT_URL"])
}

// ProfileIgnoresEndpoints reports whether the profile that some variables choose says to ignore their URLs. It reads only files.
func ProfileIgnoresEndpoints(variables map[string]string) bool {
	if strings.EqualFold(variables["AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"], "false") {
		return false
	}
	name := cmp.Or(variables["AWS_PROFILE"], variables["AWS_DEFAULT_PROFILE"], config.DefaultSharedConfigProfile)
	profile, _ := config.LoadSharedConfigProfile(context.Background(), name, func(o *config.LoadSharedConfigOptions) { // one that is missing says nothing
		o.ConfigFiles = []string{cmp.Or(variables["AWS_CONFIG_FILE"], config.DefaultSharedConfigFilename())}
		o.CredentialsFiles = []string{cmp.Or(variables["AWS_SHARED_CREDENTIALS_FILE"], config.DefaultSharedCredentialsFilename())}
	})
	return aws.ToBool(profile.IgnoreConfiguredEndpoints)
}
