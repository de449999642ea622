package access

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"

	"tarn/internal/connector/redshift"
	"tarn/internal/connector/warehouse"
	"tarn/internal/diag"
	"tarn/internal/location"
)

// ledger is the table of DynamoDB in which loads are recorded.
const ledger = "tarn_loads"

// items grants the use of a table of DynamoDB, given by its ARN or that's last part.
func (f *finder) items(table string, u use) {
	table = f.exact(table)
	if u == reading {
		f.grants.add(readItems, table)
		return
	}
	whose, name, _ := strings.Cut(table, "table/")
	f.grants.add(putItems, table)
	f.grants.add(createItems, whose+"table/"+ledger)
	f.grants.add(recordLoads, name)
}

// connection grants what signing in takes, and keeps the URL for the function. It returns that URL's options.
func (f *finder) connection(name string) url.Values {
	name = location.ConnectionName(name)
	if _, err := f.Locations.Connections.IsRemote(name); err != nil || location.IsDynamoDB(name) {
		f.fail(err)
		return nil
	}
	refuse := func(problem, fix string) {
		f.fail(diag.New("the connection %s %s", diag.Quote(name), problem).Try("%s", fix))
	}
	defined := f.Locations.Connections.Defined[name]
	unfilled := defined.Unfilled()
	for _, mark := range unfilled.Names {
		if reference, ok := strings.CutPrefix(mark, "secret:"); ok {
			id, _, _ := strings.Cut(reference, "#")
			f.secret(id)
		} else {
			refuse("uses the variable ${"+mark+"}, which AWS would not have", "write its value, or ${secret:ID} for one in Secrets Manager")
		}
	}
	f.Connections[name] = strings.TrimSpace(defined.URL)
	if unfilled.Leads {
		f.note("the URL of " + name + " is a secret, so a stage that it names must be given with --write")
		return nil
	}
	address := unfilled.Address()
	if address == nil {
		refuse("is not a URL", "see tarn conns test "+name)
		return nil
	}
	options := address.Query()
	host, _ := netip.ParseAddr(address.Hostname())
	switch {
	case address.Scheme == "duckdb" || address.Hostname() == "localhost" || host.IsLoopback():
		refuse("is to this machine, which AWS cannot reach", "use a server")
	case unfilled.HoldsSecret():
		refuse("holds a secret, which the stack would show", "put it in Secrets Manager, and write ${secret:ID} or ${secret:ID#key} in its place")
	case redshift.UsesDataAPI(address):
		f.dataAPI(address)
	}
	for _, option := range []string{"private_key_file", "sslrootcert", "sslcert", "sslkey", "passfile", "wallet"} {
		if value := options.Get(option); value != "" && value != "system" {
			refuse("names a local file as "+option, "leave it out; a private key can be private_key=${secret:ID}")
		}
	}
	return options
}

// secret grants one by its name or ARN, to which Secrets Manager adds six characters.
func (f *finder) secret(id string) {
	if id = f.exact(id); strings.HasPrefix(id, "arn:") {
		f.grants.add(readSecrets, id, id+"-??????")
	} else {
		f.grants.add(readSecrets, "secret:"+id+"-??????")
	}
}

func (f *finder) dataAPI(address *url.URL) {
	options, account := address.Query(), f.Account
	account.Region = cmp.Or(f.exact(options.Get("region")), account.Region)
	cluster, database := f.exact(options.Get("cluster")), strings.TrimPrefix(address.Path, "/")
	target := account.ARN("redshift", "cluster:"+cluster)
	if cluster == "" {
		if target = f.exact(options.Get("workgroup")); !strings.HasPrefix(target, "arn:") {
			f.fail(diag.New("IAM knows the workgroup %s only by its ID", diag.Quote(target)).Try("give its ARN as workgroup="))
		}
	}
	f.grants.add(runOnRedshift, target)
	name := func() string { return account.ARN("redshift", "dbname:"+cluster+"/"+f.exact(database)) }
	switch {
	case options.Has("secret_arn"):
		f.secret(options.Get("secret_arn"))
	case cluster == "":
		f.grants.add(signInWorkgroup, target)
	case options.Has("db_user"):
		f.grants.add(signInAsUser, name(), account.ARN("redshift", "dbuser:"+cluster+"/"+f.exact(options.Get("db_user"))))
	default:
		f.grants.add(signInAsRole, name())
	}
	f.unscoped = []Statement{
		Allow("FollowOwnStatements", "redshift-data", "DescribeStatement GetStatementResult CancelStatement", "*").
			If("StringEquals", "redshift-data:statement-owner-iam-userid", "${aws:userid}"),
	}
}

// stage grants tarn's own folder on a warehouse's stage.
func (f *finder) stage(stage string) {
	switch {
	case strings.HasPrefix(stage, "@"):
		f.opaque("the stage " + stage)
	case stage != "":
		f.files(strings.TrimSuffix(stage, "/")+"/"+warehouse.WorkFolder+"/", writing)
	}
}
