package query

import (
	"context"
	"maps"
	"slices"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/ast"
)

// The settings that tarn acts on.
const (
	badValues     = "tarn.bad_values"
	defaultFormat = "hive.default.fileformat"
	overwriteMode = "spark.sql.sources.partitionOverwriteMode"
)

// settingValues returns the values that tarn can honour, of a setting that changes answers.
// Every other setting only tunes a cluster.
func settingValues(key string) (values []string, changesAnswers bool) {
	switch key = strings.ToLower(key); key {
	case badValues:
		return []string{"error", "null"}, true
	case defaultFormat:
		return []string{"textfile", "parquet", "orc", "avro"}, true
	case strings.ToLower(overwriteMode):
		return []string{"static", "dynamic"}, true
	case "spark.sql.session.timezone", "hive.local.time.zone", "time_zone_id":
		return []string{"UTC", "GMT", "Z", "Etc/UTC", "Etc/GMT", "+00:00", "LOCAL"}, true
	case "spark.sql.storeassignmentpolicy":
		return []string{"ANSI"}, true
	case "spark.sql.mapkeydeduppolicy":
		return []string{"EXCEPTION"}, true
	case "spark.sql.legacy.timeparserpolicy":
		return []string{"CORRECTED"}, true
	case "spark.sql.timestamptype":
		return []string{"TIMESTAMP_LTZ"}, true
	case "hive.support.quoted.identifiers":
		return []string{"column"}, true
	case "hive.exec.default.partition.name":
		return []string{"__HIVE_DEFAULT_PARTITION__"}, true
	case "spark.sql.decimaloperations.allowprecisionloss", "spark.sql.groupbyordinal", "spark.sql.orderbyordinal", "spark.sql.groupbyaliases",
		"spark.sql.readsidecharpadding", "spark.sql.jsongenerator.ignorenullfields", "spark.sql.legacy.sizeofnull",
		"spark.sql.retaingroupcolumns", "hive.groupby.position.alias", "hive.orderby.position.alias", "hive.groupby.orderby.position.alias":
		return []string{"true"}, true
	case "spark.sql.casesensitive", "spark.sql.parser.escapedstringliterals", "spark.sql.parser.quotedregexcolumnnames",
		"spark.sql.function.concatbinaryasstring", "spark.sql.function.eltoutputasstring", "spark.sql.charasvarchar",
		"spark.sql.preservecharvarchartypeinfo", "spark.sql.files.ignorecorruptfiles", "spark.sql.parquet.binaryasstring",
		"parquet.column.index.access", "orc.force.positional.evolution":
		return []string{"false"}, true
	case "textinputformat.record.delimiter", "spark.sql.binaryoutputstyle", "spark.sql.session.collation.default":
		return nil, true
	case "spark.sql.legacy.createhivetablebydefault", "spark.sql.legacy.allowcreatingmanagedtableusingnonemptylocation":
		return nil, false
	}
	if strings.Contains(key, "rebasemode") { // of dates before 1900, which tarn reads and writes as they are
		return nil, false
	}
	if strings.HasPrefix(key, "spark.sql.ansi.") {
		return []string{"false"}, true
	}
	return nil, strings.HasPrefix(key, "tarn.") || strings.HasPrefix(key, "spark.sql.legacy.")
}

// CheckSetting refuses a value that would change answers in a way that tarn cannot follow.
func CheckSetting(key, value string) error {
	key, value = strings.TrimPrefix(key, "hiveconf:"), unquoted(value)
	values, changesAnswers := settingValues(key)
	switch {
	case strings.HasPrefix(key, "env:") || strings.HasPrefix(key, "system:"):
		return diag.Usage("%s cannot be set", diag.Quote(key)).Try("set a hivevar: instead")
	case !changesAnswers || slices.ContainsFunc(values, func(v string) bool { return strings.EqualFold(v, value) }):
		return nil
	case values == nil:
		return diag.Usage("the setting %s is not supported", diag.Quote(key)).Suggest(key, []string{badValues})
	}
	return diag.Usage("%s=%s is not supported, and would change answers", key, diag.Quote(value)).Try("it can be %s", diag.List(values))
}

func unquoted(value string) string { return strings.Trim(value, `'"`) }

// setting returns a setting's value in lower case.
func (s *Session) setting(key string) string {
	for given, value := range s.variables.Hiveconf {
		if strings.EqualFold(given, key) {
			return strings.ToLower(unquoted(value))
		}
	}
	return ""
}

func (s *Session) set(ctx context.Context, st *ast.Set) error {
	if st.Value != nil {
		if _, known := settingValues(st.Key); known {
			s.forget(st.Key) // in another letter case
		}
		s.variables.Set(st.Key, *st.Value)
		return nil
	}
	rows := newListing("key", "value")
	if st.Key == "" {
		rows.addSorted("", s.variables.Hiveconf)
		rows.addSorted("hivevar:", s.variables.Hivevar)
	} else if value, ok := s.Setting(st.Key); ok {
		rows.add(st.Key, value)
	} else {
		rows.add(st.Key, "<undefined>")
	}
	return s.show(ctx, rows)
}

func (s *Session) forget(key string) {
	maps.DeleteFunc(s.variables.Hiveconf, func(given, _ string) bool { return strings.EqualFold(given, key) })
}

// reset returns a setting, or all of them, to what the session began with.
func (s *Session) reset(key string) {
	if key == "" {
		s.variables.Hiveconf = maps.Clone(s.options.Hiveconf)
		return
	}
	s.forget(key)
	if value, ok := s.options.Hiveconf[key]; ok {
		s.variables.Set(key, value)
	}
}
