// Package memory finds the memory that a container's program is configured to fill: a heap, a buffer pool or a
// cache. Usage shows only how much of that has been filled so far.
package memory

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/render/lazy"
)

// Setting adds a row to the table of settings.
type Setting struct {
	// Name is a flag, a variable, or a key in a file from a ConfigMap. Case and leading dashes do not matter, and - equals _.
	Name string `json:"name"`
	// Image is text that the container's image must contain. By default the setting counts in any container.
	Image string `json:"image,omitempty"`
	// Unit is what a bare number counts, as a quantity such as 1Mi. The default is bytes.
	Unit string `json:"unit,omitempty"`
	// Room is how many times the setting a new memory limit is. The default is 1.25.
	Room float64 `json:"room,omitempty"`
}

// Validate reports what makes no sense in the setting.
func (s Setting) Validate() error {
	if word().FindString(s.Name) != s.Name || plainName(s.Name) == "" {
		return fmt.Errorf("name %q is not one word, such as cache-size", s.Name)
	}
	if s.unit() <= 0 {
		return fmt.Errorf("unit %q is not a positive quantity such as 1Mi", s.Unit)
	}
	if s.Room != 0 && s.Room < 1 {
		return errors.New("room must be at least 1")
	}
	return nil
}

func (s Setting) unit() float64 {
	unit, _ := resource.ParseQuantity(cmp.Or(s.Unit, "1"))
	return unit.AsApproximateFloat64()
}

// program is something that fills memory as it is told.
type program struct {
	// mostPercent is the largest share of the limit that leaves it room for its other memory, and room what a new limit gives it.
	mostPercent, room float64
	// known matches the name of its image, container or command. It is nil for a language's runtime, which runs under any name.
	known func() *regexp.Regexp
	// image is text that the whole image must contain.
	image              string
	heap, soft, shared bool
	threshold, extra   bool
}

var (
	runtime = &program{mostPercent: 90, room: 1.25, heap: true}
	// GOMEMLIMIT covers the runtime's stacks and metadata too, so it needs less room.
	goRuntime = &program{mostPercent: 95, room: 1.25, heap: true, soft: true}
	// A database needs more: for its connections, and Redis for the pages that change while it saves.
	redis     = &program{mostPercent: 90, room: 1.5, known: lazy.Regexp(`redis|valkey|keydb`)}
	postgres  = &program{mostPercent: 80, room: 1.5, known: lazy.Regexp(`postg|timescale|pgvector|patroni|spilo`), shared: true}
	mysql     = &program{mostPercent: 85, room: 1.5, known: lazy.Regexp(`mysql|mariadb|percona`)}
	mongo     = &program{mostPercent: 80, room: 1.5, known: lazy.Regexp(`mongo`)}
	memcached = &program{mostPercent: 95, room: 1.25, known: lazy.Regexp(`memcached`)}
	varnish   = &program{mostPercent: 90, room: 1.5, known: lazy.Regexp(`varnish`)}
	// These refuse work near their setting, the collector from about 70% of it.
	rabbitMQ  = &program{mostPercent: 90, room: 1.5, known: lazy.Regexp(`rabbitmq`), threshold: true}
	collector = &program{mostPercent: 95, room: 1.6, known: lazy.Regexp(`otel|opentelemetry`), threshold: true}
	// A JVM's heap is at least its initial size, whatever share of the limit it would otherwise take.
	initialHeap = &program{mostPercent: 90, room: 1.25}
	buffers     = &program{mostPercent: 100, room: 1, extra: true}

	// companion matches what runs beside a program, often under its name and with its files.
	companion = lazy.Regexp(`exporter|metrics|sentinel|operator|proxy|backup|bouncer|reload`)
)

// form is one way to write a program's setting.
type form struct {
	*program
	// unit is what a bare number counts: bytes, or where percent is set, percent of the memory limit.
	unit         float64
	percent, hex bool
	// ambiguous is true of a name that means something else to other programs.
	ambiguous bool
}

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
)

// table has the built-in forms by plainName.
var table = func() map[string]form {
	forms := map[string]form{}
	for names, f := range map[string]form{
		"Xmx XX:MaxHeapSize MAX_HEAP_SIZE SOLR_HEAP ELASTICSEARCH_HEAP_SIZE OPENSEARCH_HEAP_SIZE": {program: runtime, unit: 1},
		"max-old-space-size ZOO_HEAP_SIZE":                                 {program: runtime, unit: mebibyte},
		"XX:MaxRAMPercentage max-old-space-size-percentage":                {program: runtime, unit: 1, percent: true},
		"DOTNET_GCHeapHardLimit COMPlus_GCHeapHardLimit":                   {program: runtime, unit: 1, hex: true},
		"DOTNET_GCHeapHardLimitPercent COMPlus_GCHeapHardLimitPercent":     {program: runtime, unit: 1, hex: true, percent: true},
		"System.GC.HeapHardLimit":                                          {program: runtime, unit: 1},
		"System.GC.HeapHardLimitPercent":                                   {program: runtime, unit: 1, percent: true},
		"GOMEMLIMIT":                                                       {program: goRuntime, unit: 1},
		"AUTOMEMLIMIT":                                                     {program: goRuntime, unit: 100, percent: true},
		"maxmemory REDIS_MAXMEMORY VALKEY_MAXMEMORY":                       {program: redis, unit: 1},
		"shared_buffers POSTGRESQL_SHARED_BUFFERS POSTGRES_SHARED_BUFFERS": {program: postgres, unit: 8 << 10},
		"innodb_buffer_pool_size loose_innodb_buffer_pool_size":            {program: mysql, unit: 1},
		"MYSQL_INNODB_BUFFER_POOL_SIZE MARIADB_INNODB_BUFFER_POOL_SIZE":    {program: mysql, unit: 1},
		"wiredTigerCacheSizeGB cacheSizeGB":                                {program: mongo, unit: gibibyte},
		"wiredTigerCacheSizePct cacheSizePct":                              {program: mongo, unit: 100, percent: true},
		"MEMCACHED_CACHE_SIZE MEMCACHED_MEMORY_LIMIT MEMCACHED_MAX_MEMORY": {program: memcached, unit: mebibyte},
		"malloc VARNISH_SIZE":                                              {program: varnish, unit: 1},
		"Xms XX:InitialHeapSize":                                           {program: initialHeap, unit: 1},
		"XX:MaxDirectMemorySize Mem_Buf_Limit PHP_MEMORY_LIMIT":            {program: buffers, unit: 1},
		"vm_memory_high_watermark.absolute":                                {program: rabbitMQ, unit: 1},
		"vm_memory_high_watermark.relative":                                {program: rabbitMQ, unit: 100, percent: true},
		"limit_mib":                                                        {program: collector, unit: mebibyte},
		"limit_percentage":                                                 {program: collector, unit: 1, percent: true},
		"m memory-limit":                                                   {program: memcached, unit: mebibyte, ambiguous: true},
	} {
		for name := range strings.FieldsSeq(names) {
			forms[plainName(name)] = f
		}
	}
	return forms
}()

func plainName(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimLeft(strings.TrimPrefix(name, "-J-"), "-")), "_", "-")
}

// defaultSize is the share of the memory limit that a program takes when nothing is set.
type defaultSize struct {
	*program
	text     string
	percent  float64
	setAside int64
	isJVM    bool
	// A container runs the program if its image's name, its command line, a word of that or one of its variables matches.
	image, command, variable func() *regexp.Regexp
}

// defaultSizes are tried in order.
var defaultSizes = []defaultSize{
	{program: mongo, text: "MongoDB's default cache", percent: 50, setAside: gibibyte,
		image: lazy.Regexp(`^(percona-server-)?mongo(db)?(-sharded|-\w+-server)?(:|$)`), command: lazy.Regexp(`^mongod$`)},
	// RabbitMQ 4 raised this to 60%. The lower share is safe for both.
	{program: rabbitMQ, text: "RabbitMQ's default watermark", percent: 40, image: lazy.Regexp(`^rabbitmq(:|$)`)},
	{program: runtime, text: "Elasticsearch's default heap", percent: 50, image: lazy.Regexp(`^elasticsearch(:|$)`)},
	{program: runtime, text: "Keycloak's default heap", percent: 70, image: lazy.Regexp(`^keycloak(:|$)`)},
	{program: runtime, text: "the JVM's default heap", percent: 25, isJVM: true,
		image: lazy.Regexp(`(^|[^a-z])((open)?j(dk|re)|java|jvm|temurin|(amazon)?corretto|zulu|spring(boot)?|tomcat|jetty|wildfly)([^a-z]|$)` +
			`|^(cp-)?(jenkins|sonarqube|kafka|zookeeper|cassandra|solr|logstash|opensearch|nexus3|trino|flink|spark|nifi|neo4j|activemq|metabase)(:|$)`),
		command: lazy.Regexp(`^(java|catalina\.sh)$`), variable: lazy.Regexp(`^(JAVA|JVM|JDK|CATALINA|SPRING)_|(JAVA|JVM)\w*(OPTS|OPTIONS|ARGS|FLAGS)`)},
	{program: runtime, text: ".NET's default heap", percent: 75,
		image: lazy.Regexp(`dotnet|aspnet`), command: lazy.Regexp(`^dotnet$`), variable: lazy.Regexp(`^(DOTNET|ASPNETCORE)_`)},
	{program: runtime, text: "Node.js's default heap", percent: 50,
		image: lazy.Regexp(`^node(js)?(:|$)`), command: lazy.Regexp(`^node |^(npm|yarn|pnpm|\S+\.[cm]?js)$`), variable: lazy.Regexp(`^NODE_(ENV|OPTIONS)$`)},
}
