/*
 * The 19.x API: what clients of Apache Cassandra 0.7 to 3.11 send and expect.
 *
 * Names, field ids and types are the wire format, and cannot change. Data is laid out as
 *
 *     keyspace > column family > row > [super column >] column
 *
 * A connection chooses its keyspace with set_keyspace. A row key is 1 to 65,535 bytes of any value.
 */

namespace c_glib V19
namespace cpp org.apache.cassandra
namespace java org.apache.cassandra.thrift
namespace netstd Apache.Cassandra
namespace perl Cassandra
namespace php cassandra
namespace py cassandra
namespace rb CassandraThrift

/** What describe_version returns. */
const string VERSION = "19.39.0"

/** How many replicas must answer. With one copy of the data, every level is met alike. */
enum ConsistencyLevel {
  ONE = 1,
  QUORUM = 2,
  LOCAL_QUORUM = 3,
  EACH_QUORUM = 4,
  ALL = 5,
  ANY = 6,
  TWO = 7,
  THREE = 8,
  SERIAL = 9,
  LOCAL_SERIAL = 10,
  LOCAL_ONE = 11,
}

/** How a stored value must compare with an expression's, in the order of its validator. */
enum IndexOperator {
  EQ = 0,
  GTE = 1,
  GT = 2,
  LTE = 3,
  LT = 4,
}

/** The kind of a secondary index. */
enum IndexType {
  KEYS = 0,
  CUSTOM = 1,
  COMPOSITES = 2,
}

/** How the text of a CQL query is packed. GZIP is zlib's format, whatever its name says. */
enum Compression {
  GZIP = 1,
  NONE = 2,
}

/** Which field of a CqlResult holds the answer: `rows`, none, or `num`. */
enum CqlResultType {
  ROWS = 1,
  VOID = 2,
  INT = 3,
}

/**
 * A named value. Of two writes to one name, the one with the higher timestamp wins. With `ttl`, the
 * column expires that many seconds after it was written.
 */
struct Column {
  1: required binary name,
  2: optional binary value,
  3: optional i64 timestamp,
  4: optional i32 ttl,
}

/** A named group of columns. It exists for as long as it holds a live column. */
struct SuperColumn {
  1: required binary name,
  2: required list<Column> columns,
}

/** A named sum. In a write, `value` is the amount to add. */
struct CounterColumn {
  1: required binary name,
  2: required i64 value,
}

/** A named group of counters. */
struct CounterSuperColumn {
  1: required binary name,
  2: required list<CounterColumn> columns,
}

/** One entry of a row or of a super column. Exactly one of the fields is set. */
struct ColumnOrSuperColumn {
  1: optional Column column,
  2: optional SuperColumn super_column,
  3: optional CounterColumn counter_column,
  4: optional CounterSuperColumn counter_super_column,
}

/** What to slice, count or write to: a row of a family, or one super column of that row. */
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
 * Up to `count` names from `start` to `finish`, both included, in the comparator's order. An empty
 * bound is open. When `reversed`, `start` is the high end.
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

/** A condition on the value of one column of a row. */
struct IndexExpression {
  1: required binary column_name,
  2: required IndexOperator op,
  3: required binary value,
}

/**
 * Up to `count` rows that meet every expression, in token order from `start_key`. At least one
 * expression is an EQ on an indexed column.
 */
struct IndexClause {
  1: required list<IndexExpression> expressions,
  2: required binary start_key,
  3: required i32 count = 100,
}

/**
 * Up to `count` rows in token order, bounded by keys or by tokens. Keys are included, and an empty
 * key is open. A token range leaves out its start, includes its end, and may wrap. With
 * `row_filter`, only rows that meet every expression count.
 */
struct KeyRange {
  1: optional binary start_key,
  2: optional binary end_key,
  3: optional string start_token,
  4: optional string end_token,
  6: optional list<IndexExpression> row_filter,
  5: required i32 count = 100,
}

/** A row found by a scan, with what the predicate selects in it, which may be nothing. */
struct KeySlice {
  1: required binary key,
  2: required list<ColumnOrSuperColumn> columns,
}

/** A row and its number of entries. No method uses it. */
struct KeyCount {
  1: required binary key,
  2: required i32 count,
}

/**
 * Deletes what was written at or before `timestamp`: the names or the range in `predicate`, or else
 * all of `super_column`, or else the whole row. Counters need no timestamp.
 */
struct Deletion {
  1: optional i64 timestamp,
  2: optional binary super_column,
  3: optional SlicePredicate predicate,
}

/** One change to a row: a write or a delete, never both. */
struct Mutation {
  1: optional ColumnOrSuperColumn column_or_supercolumn,
  2: optional Deletion deletion,
}

/** Where a server stands. */
struct EndpointDetails {
  1: string host,
  2: string datacenter,
  3: optional string rack,
}

/** Whether a cas wrote and, if it did not, what the expected columns hold. */
struct CASResult {
  1: required bool success,
  2: optional list<Column> current_values,
}

/** The tokens after `start_token` up to `end_token`, and the addresses that serve them. */
struct TokenRange {
  1: required string start_token,
  2: required string end_token,
  3: required list<string> endpoints,
  4: optional list<string> rpc_endpoints,
  5: optional list<EndpointDetails> endpoint_details,
}

/** Credentials, under the keys "username" and "password". */
struct AuthenticationRequest {
  1: required map<string, string> credentials,
}

/** The validator of the values under one column name, and its index if it has one. */
struct ColumnDef {
  1: required binary name,
  2: required string validation_class,
  3: optional IndexType index_type,
  4: optional string index_name,
  5: optional map<string, string> index_options,
}

/** A Java class that Cassandra calls on each write, with its options. */
struct TriggerDef {
  1: required string name,
  2: required map<string, string> options,
}

/** A column family. Options that tune Cassandra's own storage are only stored and returned. */
struct CfDef {
  1: required string keyspace,
  2: required string name,
  3: optional string column_type = "Standard",
  5: optional string comparator_type = "BytesType",
  6: optional string subcomparator_type,
  8: optional string comment,
  12: optional double read_repair_chance,
  13: optional list<ColumnDef> column_metadata,
  14: optional i32 gc_grace_seconds,
  15: optional string default_validation_class,
  16: optional i32 id,
  17: optional i32 min_compaction_threshold,
  18: optional i32 max_compaction_threshold,
  26: optional string key_validation_class,
  28: optional binary key_alias,
  29: optional string compaction_strategy,
  30: optional map<string, string> compaction_strategy_options,
  32: optional map<string, string> compression_options,
  33: optional double bloom_filter_fp_chance,
  34: optional string caching = "keys_only",
  37: optional double dclocal_read_repair_chance = 0.0,
  39: optional i32 memtable_flush_period_in_ms,
  40: optional i32 default_time_to_live,
  42: optional string speculative_retry = "NONE",
  43: optional list<TriggerDef> triggers,
  44: optional string cells_per_row_to_cache = "100",
  45: optional i32 min_index_interval,
  46: optional i32 max_index_interval,

  // Only older clients send these.
  9: optional double row_cache_size,
  11: optional double key_cache_size,
  19: optional i32 row_cache_save_period_in_seconds,
  20: optional i32 key_cache_save_period_in_seconds,
  21: optional i32 memtable_flush_after_mins,
  22: optional i32 memtable_throughput_in_mb,
  23: optional double memtable_operations_in_millions,
  24: optional bool replicate_on_write,
  25: optional double merge_shards_chance,
  27: optional string row_cache_provider,
  31: optional i32 row_cache_keys_to_save,
  38: optional bool populate_io_cache_on_flush,
  41: optional i32 index_interval,
}

/**
 * A keyspace. Clients of Cassandra 0.7 use `replication_factor`; later ones put it in
 * `strategy_options`.
 */
struct KsDef {
  1: required string name,
  2: required string strategy_class,
  3: optional map<string, string> strategy_options,
  4: optional i32 replication_factor,
  5: required list<CfDef> cf_defs,
  6: optional bool durable_writes = true,
}

/** One row of a query's result. */
struct CqlRow {
  1: required binary key,
  2: required list<Column> columns,
}

/** The types of a result's names and values, by column name, and for the columns not listed. */
struct CqlMetadata {
  1: required map<binary, string> name_types,
  2: required map<binary, string> value_types,
  3: required string default_name_type,
  4: required string default_value_type,
}

/** The answer to a query. */
struct CqlResult {
  1: required CqlResultType type,
  2: optional list<CqlRow> rows,
  3: optional i32 num,
  4: optional CqlMetadata schema,
}

/** A prepared query: its id, and the `count` values that it takes. */
struct CqlPreparedResult {
  1: required i32 itemId,
  2: required i32 count,
  3: optional list<string> variable_types,
  4: optional list<string> variable_names,
}

/** A range of tokens, and about how many rows it holds. */
struct CfSplit {
  1: required string start_token,
  2: required string end_token,
  3: required i64 row_count,
}

/** The names from `start` to `finish`, both included. An empty or missing bound is open. */
struct ColumnSlice {
  1: optional binary start,
  2: optional binary finish,
}

/** Up to `count` entries in all, from several ranges of one row. */
struct MultiSliceRequest {
  1: optional binary key,
  2: optional ColumnParent column_parent,
  3: optional list<ColumnSlice> column_slices,
  4: optional bool reversed = false,
  5: optional i32 count = 1000,
  6: optional ConsistencyLevel consistency_level = ConsistencyLevel.ONE,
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
  1: optional i32 acknowledged_by,
  2: optional bool acknowledged_by_batchlog,
  3: optional bool paxos_in_progress,
}

/** The credentials are wrong. */
exception AuthenticationException {
  1: required string why,
}

/** The user may not do this. */
exception AuthorizationException {
  1: required string why,
}

/** The servers of a cluster do not yet have the same schema. */
exception SchemaDisagreementException {
}

service Cassandra {
  /** Identifies the user of this connection. */
  void login(1: required AuthenticationRequest auth_request)
    throws (1: AuthenticationException authnx, 2: AuthorizationException authzx),

  /** Chooses the keyspace for this connection's later calls. */
  void set_keyspace(1: required string keyspace)
    throws (1: InvalidRequestException ire),

  // Reads

  /** Returns one column, or one super column with all of its columns. */
  ColumnOrSuperColumn get(1: required binary key,
                          2: required ColumnPath column_path,
                          3: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: NotFoundException nfe,
            3: UnavailableException ue, 4: TimedOutException te),

  /** Returns the entries of a row, or of a super column, that the predicate selects. */
  list<ColumnOrSuperColumn> get_slice(
      1: required binary key,
      2: required ColumnParent column_parent,
      3: required SlicePredicate predicate,
      4: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Returns the entries of a row that lie in any of several ranges. */
  list<ColumnOrSuperColumn> get_multi_slice(1: required MultiSliceRequest request)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Counts the entries that get_slice would return. */
  i32 get_count(1: required binary key,
                2: required ColumnParent column_parent,
                3: required SlicePredicate predicate,
                4: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Does a get_slice for each key. Every key is in the result. */
  map<binary, list<ColumnOrSuperColumn>> multiget_slice(
      1: required list<binary> keys,
      2: required ColumnParent column_parent,
      3: required SlicePredicate predicate,
      4: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Does a get_count for each key. Every key is in the result. */
  map<binary, i32> multiget_count(
      1: required list<binary> keys,
      2: required ColumnParent column_parent,
      3: required SlicePredicate predicate,
      4: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  // Scans

  /** Slices each row of a range. A recently deleted row appears, with no columns. */
  list<KeySlice> get_range_slices(
      1: required ColumnParent column_parent,
      2: required SlicePredicate predicate,
      3: required KeyRange range,
      4: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Reads on across rows, from `start_column` of the first. The range's count is of columns. */
  list<KeySlice> get_paged_slice(
      1: required string column_family,
      2: required KeyRange range,
      3: required binary start_column,
      4: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Slices each row that an index finds. */
  list<KeySlice> get_indexed_slices(
      1: required ColumnParent column_parent,
      2: required IndexClause index_clause,
      3: required SlicePredicate column_predicate,
      4: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  // Writes. Each call is checked whole, then applied whole.

  /** Writes one column. */
  void insert(1: required binary key,
              2: required ColumnParent column_parent,
              3: required Column column,
              4: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Adds to a counter. */
  void add(1: required binary key,
           2: required ColumnParent column_parent,
           3: required CounterColumn column,
           4: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /**
   * Writes `updates`, with the server's timestamp, if the row has the values in `expected`. An
   * empty `expected` asks for a row with no live column.
   */
  CASResult cas(1: required binary key,
                2: required string column_family,
                3: list<Column> expected,
                4: list<Column> updates,
                5: required ConsistencyLevel serial_consistency_level = ConsistencyLevel.SERIAL,
                6: required ConsistencyLevel commit_consistency_level = ConsistencyLevel.QUORUM)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Deletes what was written at the path, at or before `timestamp`. */
  void remove(1: required binary key,
              2: required ColumnPath column_path,
              3: required i64 timestamp,
              4: ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Deletes the counters at the path. */
  void remove_counter(1: required binary key,
                      2: required ColumnPath path,
                      3: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Writes and deletes in many rows. `mutation_map` is keyed by row key, then by family. */
  void batch_mutate(1: required map<binary, map<string, list<Mutation>>> mutation_map,
                    2: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** The form of batch_mutate that Cassandra also applies whole. */
  void atomic_batch_mutate(1: required map<binary, map<string, list<Mutation>>> mutation_map,
                           2: required ConsistencyLevel consistency_level = ConsistencyLevel.ONE)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  /** Empties a family. */
  void truncate(1: required string cfname)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue, 3: TimedOutException te),

  // The server and its schema

  /** Maps each version of the schema to the addresses of the servers that have it. */
  map<string, list<string>> describe_schema_versions()
    throws (1: InvalidRequestException ire),

  /** Returns every keyspace, with its families. */
  list<KsDef> describe_keyspaces()
    throws (1: InvalidRequestException ire),

  /** Returns one keyspace, with its families. */
  KsDef describe_keyspace(1: required string keyspace)
    throws (1: NotFoundException nfe, 2: InvalidRequestException ire),

  /** Returns the ClusterName setting. */
  string describe_cluster_name(),

  /** Returns the version of this API, not of the server. */
  string describe_version(),

  /** Returns ranges that together cover every token, each with the addresses to ask. */
  list<TokenRange> describe_ring(1: required string keyspace)
    throws (1: InvalidRequestException ire),

  /** As describe_ring, with only the addresses in this data center. */
  list<TokenRange> describe_local_ring(1: required string keyspace)
    throws (1: InvalidRequestException ire),

  /** Maps each token of the ring to the address of its server. */
  map<string, string> describe_token_map()
    throws (1: InvalidRequestException ire),

  /** Returns the partitioner's Java class name. */
  string describe_partitioner(),

  /** Returns the snitch's Java class name. */
  string describe_snitch(),

  /** Returns tokens, from `start_token` to `end_token`, about `keys_per_split` rows apart. */
  list<string> describe_splits(1: required string cfName,
                               2: required string start_token,
                               3: required string end_token,
                               4: required i32 keys_per_split)
    throws (1: InvalidRequestException ire),

  /** As describe_splits, in the form of ranges with their sizes. */
  list<CfSplit> describe_splits_ex(1: required string cfName,
                                   2: required string start_token,
                                   3: required string end_token,
                                   4: required i32 keys_per_split)
    throws (1: InvalidRequestException ire),

  /** Returns the TimeUUID under which Cassandra would trace the next call. */
  binary trace_next_query(),

  // Changes to the schema. Each returns the schema's new version.

  /** Adds a keyspace, with its families. */
  string system_add_keyspace(1: required KsDef ks_def)
    throws (1: InvalidRequestException ire, 2: SchemaDisagreementException sde),

  /** Changes a keyspace's options. `cf_defs` is empty. */
  string system_update_keyspace(1: required KsDef ks_def)
    throws (1: InvalidRequestException ire, 2: SchemaDisagreementException sde),

  /** Removes a keyspace and its data. */
  string system_drop_keyspace(1: required string keyspace)
    throws (1: InvalidRequestException ire, 2: SchemaDisagreementException sde),

  /** Adds a family to this connection's keyspace. */
  string system_add_column_family(1: required CfDef cf_def)
    throws (1: InvalidRequestException ire, 2: SchemaDisagreementException sde),

  /** Changes a family's options, validators and indexes. */
  string system_update_column_family(1: required CfDef cf_def)
    throws (1: InvalidRequestException ire, 2: SchemaDisagreementException sde),

  /** Removes a family and its data. */
  string system_drop_column_family(1: required string column_family)
    throws (1: InvalidRequestException ire, 2: SchemaDisagreementException sde),

  // CQL

  /** Chooses the version of CQL for this connection. */
  void set_cql_version(1: required string version)
    throws (1: InvalidRequestException ire),

  /** Runs a CQL3 statement. */
  CqlResult execute_cql3_query(1: required binary query,
                               2: required Compression compression,
                               3: required ConsistencyLevel consistency)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue,
            3: TimedOutException te, 4: SchemaDisagreementException sde),

  /** Prepares a CQL3 statement. */
  CqlPreparedResult prepare_cql3_query(1: required binary query,
                                       2: required Compression compression)
    throws (1: InvalidRequestException ire),

  /** Runs a prepared CQL3 statement with these values. */
  CqlResult execute_prepared_cql3_query(1: required i32 itemId,
                                        2: required list<binary> values,
                                        3: required ConsistencyLevel consistency)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue,
            3: TimedOutException te, 4: SchemaDisagreementException sde),

  /** Runs a CQL2 statement. */
  CqlResult execute_cql_query(1: required binary query,
                              2: required Compression compression)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue,
            3: TimedOutException te, 4: SchemaDisagreementException sde),

  /** Prepares a CQL2 statement. */
  CqlPreparedResult prepare_cql_query(1: required binary query,
                                      2: required Compression compression)
    throws (1: InvalidRequestException ire),

  /** Runs a prepared CQL2 statement with these values. */
  CqlResult execute_prepared_cql_query(1: required i32 itemId,
                                       2: required list<binary> values)
    throws (1: InvalidRequestException ire, 2: UnavailableException ue,
            3: TimedOutException te, 4: SchemaDisagreementException sde),
}
