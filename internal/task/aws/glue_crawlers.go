package aws

import (
	"cmp"
	"context"
	"strings"

	"tarn/internal/awsapi"
	"tarn/internal/diag"
	"tarn/internal/job/crawl"
	"tarn/internal/task/native"
)

// findCrawler returns one that this run created or a template declares, or nil.
func (c *call) findCrawler(name string) (object, error) {
	crawler, err := c.records.load("crawlers", name)
	if crawler == nil && err == nil {
		crawler, err = c.declared("AWS::Glue::Crawler", name)
	}
	if len(crawler) == 0 { // an empty record is of one that was deleted
		return nil, err
	}
	return merged(crawler, object{"Name": name, "State": "READY", "CrawlElapsedTime": 0}), err
}

func (c *call) crawler(name string) (object, error) {
	crawler, err := c.findCrawler(name)
	if crawler == nil && err == nil {
		err = cmp.Or(known(name), c.refuse("EntityNotFoundException",
			"Crawler with name %s does not exist; declare it as an AWS::Glue::Crawler in the template, create it in an earlier state, or give --compute aws", name))
	}
	return crawler, err
}

func createCrawlerHere(_ context.Context, c *call, in object) (object, error) {
	name := text(in, "Name")
	if earlier, err := c.findCrawler(name); err != nil || earlier != nil && earlier["CreatedBy"] != c.task.Token {
		return nil, cmp.Or(err, c.refuse("AlreadyExistsException", "Crawler with name %s already exists", name))
	}
	return object{}, c.records.save("crawlers", name, merged(in, object{"CreationTime": c.now(), "CreatedBy": c.task.Token}))
}

func updateCrawlerHere(_ context.Context, c *call, in object) (object, error) {
	crawler, err := c.crawler(text(in, "Name"))
	if err != nil {
		return nil, err
	}
	return object{}, c.records.save("crawlers", text(in, "Name"), merged(crawler, in))
}

func deleteCrawlerHere(_ context.Context, c *call, in object) (object, error) {
	if _, err := c.crawler(text(in, "Name")); err != nil {
		return nil, err
	}
	return object{}, c.records.save("crawlers", text(in, "Name"), object{})
}

func getCrawlerHere(_ context.Context, c *call, in object) (object, error) {
	crawler, err := c.crawler(text(in, "Name"))
	return object{"Crawler": without(crawler, "CreatedBy")}, err
}

// startCrawlerHere crawls at once. As on AWS, only LastCrawl tells of a crawl that failed.
func startCrawlerHere(ctx context.Context, c *call, in object) (object, error) {
	crawler, err := c.crawler(text(in, "Name"))
	if err != nil {
		return nil, err
	}
	crawls, err := crawlsOf(crawler)
	if err != nil {
		return nil, err
	}
	outcome := object{"Status": "SUCCEEDED", "StartTime": c.now()}
	for _, options := range crawls {
		if err := native.Crawl(ctx, c.env, c.task, options); ctx.Err() != nil || diag.IsUsage(err) {
			return nil, cmp.Or(context.Cause(ctx), err)
		} else if err != nil {
			c.task.Log("the crawl failed: " + err.Error())
			outcome["Status"], outcome["ErrorMessage"] = "FAILED", err.Error()
		}
	}
	return object{}, c.records.save("crawlers", text(in, "Name"), merged(crawler, object{"LastCrawl": outcome}))
}

func crawlsOf(crawler object) (crawls []crawl.Options, _ error) {
	for kind := range child(crawler, "Targets") {
		if kind != "S3Targets" && len(list(crawler, "Targets", kind)) > 0 {
			return nil, needsAWS("a crawler with " + kind)
		}
	}
	configuration, err := awsapi.Decode([]byte(cmp.Or(text(crawler, "Configuration"), "{}")))
	switch {
	case err != nil:
		return nil, diag.Usage("the crawler's Configuration is not JSON: %w", err)
	case len(list(crawler, "Classifiers")) > 0:
		return nil, needsAWS("a crawler with Classifiers")
	case at(configuration, "Grouping", "TableLevelConfiguration") != nil:
		return nil, needsAWS("a crawler with a TableLevelConfiguration")
	}
	for _, target := range list(crawler, "Targets", "S3Targets") {
		target, _ := target.(object)
		options := crawl.Options{
			Location: text(target, "Path"), Exclude: texts(target, "Exclusions"),
			Database: text(crawler, "DatabaseName"), TablePrefix: text(crawler, "TablePrefix"),
			SingleSchema: text(configuration, "Grouping", "TableGroupingPolicy") == "CombineCompatibleSchemas",
		}
		if !strings.Contains(options.Location, "://") {
			options.Location = "s3://" + options.Location
		}
		if err := known(options.Location, options.Database, options.TablePrefix); err != nil {
			return nil, err
		}
		crawls = append(crawls, options)
	}
	if crawls == nil {
		return nil, diag.Usage("the crawler has no S3Targets")
	}
	return crawls, nil
}
