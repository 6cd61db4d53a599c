-- One of each thing that a schema can hold. A statement ends where a line ends in a semicolon.
CREATE KEYSPACE shop WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
CREATE KEYSPACE "Odd" WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 1}
    AND durable_writes = false;
CREATE TYPE shop.point (x double, y double);
CREATE TYPE shop.address (street text, spot frozen<point>, phones set<text>);
CREATE TABLE shop.scalars (
    id int PRIMARY KEY, a ascii, big bigint, bytes blob, flag boolean, day date, price decimal,
    d double, f float, host inet, small smallint, words text, clock time, moment timestamp,
    event timeuuid, tiny tinyint, u uuid, huge varint);
CREATE TABLE shop.customers (
    name text PRIMARY KEY, home frozen<address>, visits list<timestamp>, tags set<text>,
    scores map<text, int>, pair tuple<int, text>, places map<text, frozen<address>>,
    grid frozen<list<list<int>>>, spot point);
CREATE INDEX ON shop.customers (tags);
CREATE INDEX by_game ON shop.customers (KEYS(scores));
CREATE TABLE shop.orders (
    region text, year int, placed timestamp, line int, manager text STATIC, item text,
    PRIMARY KEY ((region, year), placed, line))
    WITH CLUSTERING ORDER BY (placed DESC, line ASC) AND comment = 'It''s newest first'
    AND default_time_to_live = 86400 AND gc_grace_seconds = 60
    AND compaction = {'class': 'LeveledCompactionStrategy'};
CREATE INDEX by_item ON shop.orders (item);
CREATE TABLE shop.hits (page text PRIMARY KEY, views counter);
CREATE TABLE shop.numbers (k int, n int, v text, PRIMARY KEY (k, n));
CREATE TABLE shop.narrow (k text PRIMARY KEY, a int, b text) WITH COMPACT STORAGE;
CREATE TABLE shop.wide (k text, c int, v blob, PRIMARY KEY (k, c))
    WITH COMPACT STORAGE AND CLUSTERING ORDER BY (c DESC);
CREATE TABLE shop.wider (k text, c int, d text, v int, PRIMARY KEY (k, c, d)) WITH COMPACT STORAGE;
CREATE TABLE shop.bare (k text, c int, PRIMARY KEY (k, c)) WITH COMPACT STORAGE;
CREATE TYPE "Odd"."Two Words" ("First" int, "select" text);
CREATE TABLE "Odd"."Names" (
    "Key" int, "from" text, "say ""hi""" frozen<"Two Words">, "größe" int,
    PRIMARY KEY ("Key", "from"));
CREATE INDEX "BySize" ON "Odd"."Names" ("größe");
