package access

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Statement is one of an IAM policy.
type Statement struct {
	Sid       string `json:",omitempty"`
	Effect    string
	Principal map[string][]string `json:",omitempty"`
	Action    []string
	Resource  []string                       `json:",omitempty"`
	Condition map[string]map[string][]string `json:",omitempty"`
}

// Allow returns a statement of actions, which are given with spaces between them.
func Allow(sid, service, actions string, resources ...string) Statement {
	s := Statement{Sid: sid, Effect: "Allow", Resource: resources}
	for action := range strings.FieldsSeq(actions) {
		s.Action = append(s.Action, service+":"+action)
	}
	return s
}

// If returns the statement with a condition.
func (s Statement) If(operator, key string, values ...string) Statement {
	s.Condition = map[string]map[string][]string{operator: {key: values}}
	return s
}

// Document is an IAM policy.
type Document struct {
	Version   string
	Statement []Statement
}

// Policy returns the document of some statements.
func Policy(statements ...Statement) Document { return Document{"2012-10-17", statements} }

// right is actions that are granted together.
type right struct{ sid, service, actions string }

// Glue checks a batch of partitions against the action for one, too.
var (
	listObjects   = right{"List", "s3", "ListBucket"} // its resources are bucket/prefix
	readObjects   = right{"ReadObjects", "s3", "GetObject"}
	writeObjects  = right{"WriteObjects", "s3", "PutObject DeleteObject AbortMultipartUpload"}
	deleteObjects = right{"DeleteLoadedObjects", "s3", "DeleteObject"}
	findUploads   = right{"FindUnfinishedUploads", "s3", "ListBucketMultipartUploads"}

	readDatabases   = right{"ReadDatabases", "glue", "GetDatabase"}
	listDatabases   = right{"ListDatabases", "glue", "GetDatabases"}
	createDatabases = right{"CreateDatabases", "glue", "CreateDatabase"}
	alterDatabases  = right{"AlterDatabases", "glue", "UpdateDatabase"}
	dropDatabases   = right{"DropDatabases", "glue", "DeleteDatabase"}
	listTables      = right{"ListTables", "glue", "GetTables"}
	readTables      = right{"ReadTables", "glue", "GetTable GetPartition GetPartitions BatchGetPartition"}
	changeTables    = right{"ChangeTables", "glue", "UpdateTable CreatePartition UpdatePartition DeletePartition BatchCreatePartition BatchUpdatePartition BatchDeletePartition"}
	createTables    = right{"CreateTables", "glue", "CreateTable"}
	dropTables      = right{"DropTables", "glue", "DeleteTable"}

	readItems   = right{"ReadItems", "dynamodb", "DescribeTable Scan"}
	putItems    = right{"PutItems", "dynamodb", "DescribeTable BatchWriteItem"}
	createItems = right{"CreateItemTables", "dynamodb", "CreateTable DescribeTable"}
	listItems   = right{"ListItemTables", "dynamodb", "ListTables"}
	recordLoads = right{"RecordLoads", "dynamodb", "GetItem PutItem DeleteItem Query"} // its resources are the tables that are loaded

	runOnRedshift   = right{"RunOnRedshift", "redshift-data", "ExecuteStatement BatchExecuteStatement"}
	signInAsRole    = right{"SignInToRedshift", "redshift", "GetClusterCredentialsWithIAM"}
	signInAsUser    = right{"SignInToRedshiftAsUser", "redshift", "GetClusterCredentials"}
	signInWorkgroup = right{"SignInToWorkgroups", "redshift-serverless", "GetCredentials"}

	readSecrets = right{"ReadSecrets", "secretsmanager", "GetSecretValue"}
	useKeys     = right{"UseKeys", "kms", "Decrypt GenerateDataKey"}
	publish     = right{"Notify", "sns", "Publish"}
)

// grants are the resources of each right: an ARN, or its last part.
type grants map[right][]string

func (g grants) add(r right, resources ...string) { g[r] = append(g[r], resources...) }

func (g grants) statements(a Account) (all []Statement) {
	rights := slices.SortedFunc(maps.Keys(g), func(x, y right) int { return strings.Compare(x.service+x.sid, y.service+y.sid) })
	for _, r := range rights {
		resources := withoutCovered(g[r])
		switch r {
		case listObjects:
			all = append(all, listings(a, resources)...)
		case recordLoads: // an entry's key starts with the name of its table
			for i := range resources {
				resources[i] += " *"
			}
			all = append(all, r.on(a, "table/"+ledger).If("ForAllValues:StringLike", "dynamodb:LeadingKeys", resources...))
		default:
			all = append(all, r.on(a, resources...))
		}
	}
	return all
}

func (r right) on(a Account, resources ...string) Statement {
	if r.service == "s3" {
		a.Region, a.ID = "", ""
	}
	s := Allow(r.sid, r.service, r.actions)
	for _, resource := range resources {
		if !strings.HasPrefix(resource, "arn:") {
			resource = a.ARN(r.service, resource)
		}
		s.Resource = append(s.Resource, resource)
	}
	return s
}

// listings has a statement for each bucket, so that the prefixes of one open nothing in another.
func listings(a Account, places []string) (all []Statement) {
	prefixes := map[string][]string{}
	for _, place := range places {
		bucket, prefix, _ := strings.Cut(place, "/")
		prefixes[bucket] = append(prefixes[bucket], prefix)
	}
	for i, bucket := range slices.Sorted(maps.Keys(prefixes)) {
		s := listObjects.on(a, bucket).If("StringLike", "s3:prefix", prefixes[bucket]...)
		s.Sid += "Bucket" + strconv.Itoa(i+1)
		all = append(all, s)
	}
	return all
}

// withoutCovered sorts patterns, and drops those that another's closing * takes in. A role's policies have a limit of size.
func withoutCovered(patterns []string) []string {
	patterns = sorted(patterns)
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
		return slices.ContainsFunc(patterns, func(other string) bool {
			stem, isOpen := strings.CutSuffix(other, "*")
			return isOpen && other != pattern && strings.HasPrefix(pattern, stem)
		})
	})
}
