// gocql, for ../test_prepared.py, which describes the commands. ../install builds this once more
// with the import path of the driver's version 2.
package main

import (
	"bufio"
	"fmt"
	"os"
	"sort"
	"strings"
	"time"

	gocql "github.com/gocql/gocql"
)

var lines = bufio.NewScanner(os.Stdin)

func valuesFor(info *gocql.QueryInfo) ([]interface{}, error) {
	var values []interface{}
	for _, marker := range info.Args {
		switch marker.TypeInfo.Type() {
		case gocql.TypeUDT:
			values = append(values, map[string]interface{}{"a": 97, "b": 98, "c": 99})
		case gocql.TypeFloat:
			values = append(values, float32(5))
		default:
			values = append(values, 5)
		}
	}
	return values, nil
}

func spell(value interface{}) string {
	fields, hasFields := value.(map[string]interface{})
	if !hasFields {
		return fmt.Sprint(value)
	}
	var parts []string
	for name, field := range fields {
		parts = append(parts, name+"="+spell(field))
	}
	sort.Strings(parts)
	return "(" + strings.Join(parts, " ") + ")"
}

func run(session *gocql.Session, text string, pauses bool) (string, error) {
	rows := ""
	iter := session.Bind(text, valuesFor).PageSize(1).Prefetch(0).Iter()
	for row := map[string]interface{}{}; iter.MapScan(row); row = map[string]interface{}{} {
		if pauses && rows == "" {
			fmt.Println("paused")
			lines.Scan()
		}
		rows += spell(row)
	}
	return rows, iter.Close()
}

func main() {
	cluster := gocql.NewCluster("127.0.0.1:" + os.Args[1])
	cluster.ReconnectInterval = 100 * time.Millisecond
	cluster.ConnectTimeout, cluster.Timeout = time.Minute, time.Minute
	session, err := cluster.CreateSession()
	if err != nil {
		panic(err)
	}
	for lines.Scan() {
		command, text, _ := strings.Cut(lines.Text(), " ")
		if command == "forget" {
			fmt.Println("ok")
		} else if rows, err := run(session, text, command == "pause"); err != nil {
			fmt.Printf("error %q\n", err)
		} else {
			fmt.Println("ok", rows)
		}
	}
}
