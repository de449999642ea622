package datapipeline

import (
	"errors"
	"path"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/task/activity/spec"
	"tarn/internal/task/native"
)

func (s scope) emr() (all []spec.Work) {
	commands := func(field string) {
		for _, command := range s.texts(field) {
			all = append(all, spec.Work{Shell: &spec.Shell{Script: spec.Script{Text: command}}})
		}
	}
	commands("preStepCommand")
	for _, step := range s.texts("step") {
		work, err := emrStep(splitStep(step))
		if err != nil {
			s.problem("step", err)
		}
		all = append(all, work)
	}
	commands("postStepCommand")
	return all
}

func (s scope) hadoop() []spec.Work {
	jar, arguments := s.required("jarUri"), s.texts("argument")
	if job, ok := native.EMRJob(jar, s.text("mainClass"), arguments); ok || jar == "" {
		return []spec.Work{{Job: job.Args}}
	}
	work, err := emrStep(append([]string{jar}, arguments...)) // one of EMR's jars that run commands
	if err != nil {
		s.problem("argument", err)
	}
	return []spec.Work{work}
}

// splitStep cuts at the commas that no backslash escapes.
func splitStep(step string) []string {
	words := strings.Split(strings.NewReplacer(`\\,`, "\x00", `\,`, "\x00").Replace(step), ",")
	for i, word := range words {
		words[i] = strings.ReplaceAll(strings.TrimSpace(word), "\x00", ",")
	}
	return words
}

func emrStep(words []string) (spec.Work, error) {
	jar := path.Base(words[0])
	program, arguments := jar, []string(nil)
	if len(words) > 1 {
		program, arguments = words[1], words[2:]
	}
	isRunner := jar == "command-runner.jar" || jar == "script-runner.jar"
	switch tool := strings.ToLower(strings.TrimPrefix(program, "org.apache.hadoop.dynamodb.tools.")); {
	case tool == "dynamodbexport" || tool == "dynamodbimport":
		if len(arguments) < 2 {
			return spec.Work{}, errors.New(program + " needs a folder and a table")
		}
		return dynamoDBTool(tool == "dynamodbimport", spec.Items, arguments[0], arguments[1], append(arguments, "")[2]), nil
	case isRunner && (path.Base(program) == "hive-script" || program == "hive"):
		return hiveStep(arguments)
	case jar == "script-runner.jar":
		return spec.Work{Shell: &spec.Shell{Script: spec.Script{URI: program}, Arguments: arguments}}, nil
	case isRunner && (program == "bash" || program == "sh"):
		return spec.Work{Shell: &spec.Shell{Script: spec.Script{Text: `exec "$@"`}, Arguments: words[1:]}}, nil
	}
	if job, ok := native.EMRJob(words[0], "", words[1:]); ok {
		return spec.Work{Job: job.Args}, nil
	}
	return spec.Work{}, diag.New("%s needs a cluster, and is not supported", diag.Quote(program)).
		Try("a step can be a Hive script, a shell script, spark-submit, a jar, DynamoDBExport or DynamoDBImport")
}

func dynamoDBTool(imports bool, kind spec.FormatKind, folder, table, ratio string) spec.Work {
	files := spec.Node{ID: folder, Files: &spec.Files{URL: folder}, Format: spec.Format{Kind: kind}}
	items := spec.Node{ID: table, DynamoDB: &spec.DynamoDB{Table: table}, Format: spec.Format{Kind: spec.Items}}
	if !imports {
		return spec.Work{HiveCopy: &spec.HiveCopy{From: items, To: files, Fresh: true}}
	}
	items.DynamoDB.WritePercent = ratio
	return spec.Work{HiveCopy: &spec.HiveCopy{From: files, To: items}}
}

func hiveStep(arguments []string) (spec.Work, error) {
	hive := &spec.Hive{Variables: map[string]string{}, Settings: map[string]string{}}
	for len(arguments) > 0 {
		flag := arguments[0]
		if arguments = arguments[1:]; flag == "--run-hive-script" || flag == "--args" {
			continue
		}
		if len(arguments) == 0 {
			return spec.Work{}, errors.New("the Hive option " + diag.Quote(flag) + " needs a value")
		}
		key, value, _ := strings.Cut(arguments[0], "=")
		switch flag {
		case "-f":
			hive.URI = arguments[0]
		case "-e":
			hive.Text = arguments[0]
		case "-d", "--define", "-hivevar", "--hivevar":
			hive.Variables[key] = value
		case "-hiveconf", "--hiveconf":
			hive.Settings[key] = value
		case "--hive-versions", "--base-path":
		default:
			return spec.Work{}, errors.New("the Hive option " + diag.Quote(flag) + " is not supported")
		}
		arguments = arguments[1:]
	}
	switch v := hive.Variables; {
	case hive.URI+hive.Text == "":
		return spec.Work{}, errors.New("a Hive step needs -f and a script")
	case strings.HasSuffix(hive.URI, "elasticmapreduce/libs/hive/dynamodb/exportDynamoDBTableToS3"):
		return dynamoDBTool(false, spec.OldItems, v["S3_OUTPUT_BUCKET"], v["DYNAMODB_INPUT_TABLE"], ""), nil
	case strings.HasSuffix(hive.URI, "elasticmapreduce/libs/hive/dynamodb/importDynamoDBTableFromS3"):
		return dynamoDBTool(true, spec.OldItems, v["S3_INPUT_BUCKET"], v["DYNAMODB_OUTPUT_TABLE"], v["DYNAMODB_WRITE_PERCENT"]), nil
	}
	return spec.Work{Hive: hive}, nil
}
