/*
 * The classic API: what clients of Apache Cassandra 0.4 to 0.6 send and expect.
 *
 * Names, field ids and types are the wire format, and cannot change. Data is laid out as
 *
 *     keyspace > column family > row > [super column >] column
 *
 * A row key is declared as a string, because that is what existing clients have; the server takes
 * it as 1 to 65,535 bytes of any value.
 */

namespace c_glib Classic
namespace java org.apache.cassandra.thrift
namespace perl Cassandra
namespace php cassandra
namespace py cassandra
namespace rb CassandraThrift

/** What describe_version returns. */
const string VERSION = "2.2.0"

/** How many replicas must answer. With one copy of the data, every level is met alike. */
enum ConsistencyLevel {
  ZERO = 0,
  ONE = 1,
  QUORUM = 2,
  DCQUORUM = 3,
  DCQUORUMSYNC = 4,
  ALL = 5,
  ANY = 6,
}

/** A named value. Of two writes to one name, the one with the higher timestamp wins. */
struct Column {
  1: required binary name,
  2: required binary value,
  3: required i64 timestamp,
}

/** A named group of columns. It exists for as long as it holds a live column. */
struct SuperColumn {
  1: required binary name,
  2: required list<Column> columns,
}

/** One entry of a row or of a super column. At most one of the fields is set. */
struct ColumnOrSuperColumn {
  1: optional Column column,
  2: optional SuperColumn super_column,
}

/** What to slice or count: a row of a family, or one super column of that row. */
struct ColumnParent {
  3: required string column_family,
  4: optional binary super_column,
}

/** A place in a row: a column, a super column or, with neither set, the whole row. */
struct ColumnPath {
  3: required string column_family,
  4: optional binary super_column,
  5: optional binary column,
}

/**
 * Up to `count` names from `start` to `finish`, both included, in the comparator's order.
 * An empty bound is open. When `reversed`, `start` is the high end.
 */
struct SliceRange {
  1: required binary start,
  2: required binary finish,
  3: required bool reversed = false,
  4: required i32 count = 100,
}

/** Which names to take: a list, or a range. */
struct SlicePredicate {
  1: optional list<binary> column_names,
  2: optional SliceRange slice_range,
}

/**
 * Up to `count` rows in token order, bounded by two keys or by two tokens. Keys are included, and
 * an empty key is open. A token range leaves out its start, includes its end, and may wrap.
 */
struct KeyRange {
  1: optional string start_key,
  2: optional string end_key,
  3: optional string start_token,
  4: optional string end_token,
  5: required i32 count = 100,
}

/** A row found by a scan, with what the predicate selects in it, which may be nothing. */
struct KeySlice {
  1: required string key,
  2: required list<ColumnOrSuperColumn> columns,
}

/**
 * Deletes what was written at or before `timestamp`: the names that `predicate` lists, or else all
 * of `super_column`, or else the whole row.
 */
struct Deletion {
  1: required i64 timestamp,
  2: optional binary super_column,
  3: optional SlicePredicate predicate,
}

/** One change to a row: a write or a delete, never both. */
struct Mutation {
  1: optional ColumnOrSuperColumn column_or_supercolumn,
  2: optional Deletion deletion,
}

/** The tokens after `start_token` up to `end_token`, and the addresses that serve them. */
struct TokenRange {
  1: required string start_token,
  2: required string end_token,
  3: required list<string> endpoints,
}

/** Credentials, under the keys "username" and "password". */
struct AuthenticationRequest {
  1: required map<string, string> credentials,
}

/** There is no such column, super column or keyspace. */
exception NotFoundException {
}

/** The request breaks a rule, which `why` names. Nothing was written. */
exception InvalidRequestException {
  1: required string why,
}

/** The store cannot take the request now. */
exception UnavailableException {
}

/** The store did not answer in time. A write may still have been applied. */
exception TimedOutException {
}

/** The credentials are wrong. */
exception AuthenticationException {
  1: required string why,
}

/** The user may not use this keyspace. */
exception AuthorizationException {
  1: required string why,
}

service Cassandra {
  /** Identifies the user of this connection. */
  void login(1: required string keyspace,
             2: required AuthenticationRequest auth_request)
    throws (1: AuthenticationException authnx, 2: AuthorizationException authzx),

  // Reads

  /** Returns one column, or one super column with all of its columns. */
  ColumnOrSuperColumn get(1: required string keyspace,
                          2: required string key,
                          3: required ColumnPath column_path,
                          4: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: NotFoundException nfe,
            3: UnavailableException ue, 4: TimedOutException te),

  /** Returns the entries of a row, or of a super column, that the predicate selects. */
  list<ColumnOrSuperColumn> get_slice(
      1: required string keyspace,
      2: required string key,
      3: required ColumnParent column_parent,
      4: required SlicePredicate predicate,
      5: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Does a get for each key. A key that has no such column maps to an empty struct. */
  map<string, ColumnOrSuperColumn> multiget(
      1: required string keyspace,
      2: required list<string> keys,
      3: required ColumnPath column_path,
      4: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Does a get_slice for each key. Every key is in the result. */
  map<string, list<ColumnOrSuperColumn>> multiget_slice(
      1: required string keyspace,
      2: required list<string> keys,
      3: required ColumnParent column_parent,
      4: required SlicePredicate predicate,
      5: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Counts the live entries of a row, or of a super column. */
  i32 get_count(1: required string keyspace,
                2: required string key,
                3: required ColumnParent column_parent,
                4: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  // Scans

  /** The older form of get_range_slices, bounded by keys only. */
  list<KeySlice> get_range_slice(
      1: required string keyspace,
      2: required ColumnParent column_parent,
      3: required SlicePredicate predicate,
      4: required string start_key = "",
      5: required string finish_key = "",
      6: required i32 row_count = 100,
      7: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Slices each row of a range. A recently deleted row appears, with no columns. */
  list<KeySlice> get_range_slices(
      1: required string keyspace,
      2: required ColumnParent column_parent,
      3: required SlicePredicate predicate,
      4: required KeyRange range,
      5: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Lists the keys from `start` to `finish` whose rows have a live column. */
  list<string> get_key_range(
      1: required string keyspace,
      2: required string column_family,
      3: required string start = "",
      4: required string finish = "",
      5: required i32 count = 100,
      6: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  // Writes. Each call is checked whole, then applied whole.

  /** Writes one column. */
  void insert(1: required string keyspace,
              2: required string key,
              3: required ColumnPath column_path,
              4: required binary value,
              5: required i64 timestamp,
              6: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Writes under one key. `cfmap` maps a family's name to the entries for that family. */
  void batch_insert(1: required string keyspace,
                    2: required string key,
                    3: required map<string, list<ColumnOrSuperColumn>> cfmap,
                    4: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Deletes what was written at the path, at or before `timestamp`. */
  void remove(1: required string keyspace,
              2: required string key,
              3: required ColumnPath column_path,
              4: required i64 timestamp,
              5: ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Writes and deletes in many rows. `mutation_map` is keyed by row key, then by family. */
  void batch_mutate(1: required string keyspace,
                    2: required map<string, map<string, list<Mutation>>> mutation_map,
                    3: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  // The server and its schema

  /** Returns the property "cluster name", "config file", "token map" or "version". */
  string get_string_property(1: required string property),

  /** Returns the property "keyspaces". */
  list<string> get_string_list_property(1: required string property),

  /** Returns the names of the keyspaces. */
  set<string> describe_keyspaces(),

  /** Returns the ClusterName setting. */
  string describe_cluster_name(),

  /** Returns the version of this API, not of the server. */
  string describe_version(),

  /** Returns ranges that together cover every token, each with the addresses to ask. */
  list<TokenRange> describe_ring(1: required string keyspace)
    throws (1: InvalidRequestException ire),

  /** Returns the partitioner's Java class name. */
  string describe_partitioner(),

  /** Maps each family's name to its Type, Desc, CompareWith and CompareSubcolumnsWith. */
  map<string, map<string, string>> describe_keyspace(1: required string keyspace)
    throws (1: NotFoundException nfe),

  /** Returns tokens, from `start_token` to `end_token`, about `keys_per_split` rows apart. */
  list<string> describe_splits(1: required string start_token,
                               2: required string end_token,
                               3: required i32 keys_per_split),
}
