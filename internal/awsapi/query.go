package awsapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// CallXML does an action of the query protocol. It decodes the result into out, unless that is nil.
func (c *Client) CallXML(ctx context.Context, s Service, action string, in Object, out any) error {
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded; charset=utf-8"}}
	reply, err := c.Post(ctx, s, Request{Action: action, Header: header, Body: encodeQuery(action, s.Version, in)})
	if err != nil || out == nil || len(bytes.TrimSpace(reply.Body)) == 0 {
		return err
	}
	for decoder := xml.NewDecoder(bytes.NewReader(reply.Body)); ; {
		token, err := decoder.Token()
		if err != nil {
			return unreadable(s, action, err)
		}
		if start, ok := token.(xml.StartElement); ok && strings.HasSuffix(start.Name.Local, "Result") {
			return unreadable(s, action, decoder.DecodeElement(out, &start))
		}
	}
}

// The query protocol leaves names of items, and types, to each service's model. Those
// below are for the actions of SNS, Neptune and RDS that tasks can call.

func encodeQuery(action, version string, in Object) []byte {
	form := url.Values{"Action": {action}, "Version": {version}}
	for name, v := range in {
		addField(form, name, name, v)
	}
	return []byte(form.Encode())
}

func addField(form url.Values, path, name string, v any) {
	switch v := v.(type) {
	case nil:
	case Object:
		for i, key := range slices.Sorted(maps.Keys(v)) {
			if name != "MessageAttributes" {
				addField(form, path+"."+key, key, v[key])
				continue
			}
			entry := fmt.Sprintf("%s.entry.%d", path, i+1)
			form.Set(entry+".Name", key)
			addField(form, entry+".Value", "", v[key])
		}
	case []any:
		for i, item := range v {
			addField(form, fmt.Sprintf("%s.%s.%d", path, itemName(name), i+1), "", item)
		}
	default:
		form.Set(path, fmt.Sprint(v))
	}
}

func itemName(list string) string {
	switch list {
	case "VpcSecurityGroupIds", "Tags", "AvailabilityZones", "Filters", "Values", "ProcessorFeatures":
		return strings.TrimSuffix(list, "s")
	case "DBSecurityGroups":
		return "DBSecurityGroupName"
	case "AssociatedRoles":
		return "DBClusterAssociatedRole"
	case "TagSpecifications":
		return "item"
	}
	return "member"
}

// The elements that are not text or structures, with a space on each side.
const (
	lists = " AdditionalStorageVolumes AssociatedRoles AvailabilityZones CustomEndpoints DBClusterMembers DBClusterOptionGroupMemberships" +
		" DBClusters DBInstanceAutomatedBackupsReplications DBInstances DBParameterGroups DBSecurityGroups DnsIps DomainMemberships" +
		" EnabledCloudwatchLogsExports LogTypesToDisable LogTypesToEnable OptionGroupMemberships ProcessorFeatures" +
		" ReadReplicaDBClusterIdentifiers ReadReplicaDBInstanceIdentifiers ReadReplicaIdentifiers StatusInfos Subnets" +
		" SupportedNetworkTypes TagList VpcSecurityGroups Successful Failed "
	booleans = " ActivityStreamEngineNativeAuditFieldsIncluded AutoMinorVersionUpgrade AutoPause CopyTagsToSnapshot CrossAccountClone" +
		" CustomerOwnedIpEnabled DedicatedLogVolume DeletionProtection GlobalWriteForwardingRequested HttpEndpointEnabled" +
		" IAMDatabaseAuthenticationEnabled InternetAccessGatewayEnabled IsClusterWriter IsStorageConfigUpgradeAvailable MultiAZ" +
		" MultiTenant Normal PerformanceInsightsEnabled PubliclyAccessible StorageEncrypted VPCNetworkingEnabled SenderFault "
	numbers = " AllocatedStorage BacktrackConsumedChangeRecords BacktrackWindow BackupRetentionPeriod Capacity DbInstancePort IOPS Iops" +
		" MaxAllocatedStorage MaxCapacity MinCapacity MinRequiredACU MonitoringInterval PerformanceInsightsRetentionPeriod Port" +
		" PromotionTier SecondsBeforeTimeout SecondsUntilAutoPause StorageOperationPercentProgress StorageThroughput "
	structures = " PendingModifiedValues ScalingConfigurationInfo "
)

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) object() Object {
	object := Object{}
	for _, child := range e.Children {
		object[child.XMLName.Local] = child.value()
	}
	return object
}

func (e element) value() any {
	name, text := " "+e.XMLName.Local+" ", strings.TrimSpace(e.Text)
	switch {
	case strings.Contains(lists, name):
		items := make([]any, len(e.Children))
		for i, child := range e.Children {
			items[i] = child.value()
		}
		return items
	case len(e.Children) > 0 || strings.Contains(structures, name):
		return e.object()
	case strings.Contains(booleans, name):
		return strings.EqualFold(text, "true")
	case strings.Contains(numbers, name) && json.Valid([]byte(cmp.Or(text, "0"))):
		return json.Number(cmp.Or(text, "0"))
	}
	return e.Text
}
