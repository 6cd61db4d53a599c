// What applications do with the Node.js driver. Usage: scenarios.js PORT FUNCTION [ARGUMENT]
//
// The driver keeps its default settings. Any warning in its log, other than those below, is a
// failure.
'use strict';

const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { Client, concurrent, errors, mapping, types } = require('cassandra-driver');

const [port, name, argument] = process.argv.slice(2);
const expected = [];
const complaints = [];
const prepare = { prepare: true };

async function connect(keyspace = 'shop', options = {}) {
  const client = new Client({
    contactPoints: ['127.0.0.1'],
    protocolOptions: { port: Number(port) },
    localDataCenter: 'datacenter1',
    keyspace,
    ...options,
  });
  client.on('log', (level, source, message) => {
    if (['warning', 'error'].includes(level) && !expected.some((it) => it.test(message))) {
      complaints.push(`${source}: ${message}`);
    }
  });
  await client.connect();
  return client;
}

const rows = (result) => result.rows.map((row) => row.values());
const names = (items) => items.map((item) => item.name);

async function eventually(condition) {
  const deadline = Date.now() + 60000;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `never true: ${condition}`);
    await sleep(20);
  }
}

async function scenario_metadata() {
  const db = await connect();
  const { metadata, hosts, controlConnection } = db;
  assert.equal(controlConnection.protocolVersion, 4);
  assert.deepEqual(hosts.values().map((host) => host.rack), ['rack1']);
  const orders = await metadata.getTable('shop', 'orders');
  assert.deepEqual(names(orders.partitionKeys), ['region', 'year']);
  assert.deepEqual(names(orders.clusteringKeys), ['placed', 'line']);
  assert.deepEqual(orders.clusteringOrder, ['DESC', 'ASC']);
  assert.deepEqual([orders.defaultTtl, orders.columnsByName.manager.isStatic], [86400, true]);
  assert.deepEqual(orders.indexes.map((it) => [it.name, it.target]), [['by_item', 'item']]);
  const address = await metadata.getUdt('shop', 'address');
  assert.deepEqual(names(address.fields), ['street', 'spot', 'phones']);
  for (const [keyspace, table, columns] of [
    ['shop', 'bare', ['c', 'k']],
    ['shop', 'narrow', ['a', 'b', 'k']],
    ['shop', 'wider', ['c', 'd', 'k', 'v']],
    ['Examples', 'Users', ['born', 'key']],
    ['Examples', 'Scores', ['column1', 'column2', 'key', 'value']],
  ]) {
    const found = await metadata.getTable(keyspace, table);
    assert.deepEqual([found.isCompact, names(found.columns).sort()], [true, columns]);
  }
  for (const row of (await db.execute('SELECT * FROM system_schema.tables')).rows) {
    assert.ok((await metadata.getTable(row.keyspace_name, row.table_name)).partitionKeys.length);
  }
}

async function scenario_events() {
  const [{ metadata }, db] = [await connect(), await connect()];
  assert.equal((await metadata.getTable('shop', 'numbers')).columns.length, 3);
  assert.equal((await metadata.getUdt('shop', 'point')).fields.length, 2);
  for (const statement of [
    'ALTER TABLE numbers ADD extra int',
    'ALTER TYPE point ADD z double',
    'DROP KEYSPACE "Odd"',
    "CREATE KEYSPACE k WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
  ]) {
    assert.ok((await db.execute(statement)).info.isSchemaInAgreement);
  }
  await eventually(async () => (await metadata.getTable('shop', 'numbers')).columns.length === 4);
  await eventually(async () => (await metadata.getUdt('shop', 'point')).fields.length === 3);
  await eventually(() => metadata.keyspaces.k && !metadata.keyspaces.Odd);
}

async function scenario_values() {
  const db = await connect();
  const scalars = {
    id: 1,
    a: 'plain',
    big: types.Long.MIN_VALUE,
    bytes: Buffer.from([0, 255]),
    flag: true,
    day: new types.LocalDate(1969, 7, 20),
    price: types.BigDecimal.fromString('-12.50'),
    d: 1e-300,
    f: 0.5,
    host: types.InetAddress.fromString('2001:db8::1'),
    small: -32768,
    words: "It's 日本語",
    clock: types.LocalTime.fromString('23:59:59.999999999'),
    moment: new Date(1384934400010),
    event: types.TimeUuid.now(),
    tiny: 127,
    u: types.Uuid.random(),
    huge: types.Integer.fromString('-10000000000000000000000000000000000000000'),
  };
  const home = { street: 'Church Street', spot: { x: 53.8, y: -1.9 }, phones: ['1', '2'] };
  const nested = {
    name: 'anne',
    home,
    visits: [new Date(2), new Date(1)],
    tags: ['a', 'b'],
    scores: { chess: 3 },
    pair: new types.Tuple(1, 'one'),
    places: { home },
    grid: [[1, 2], [3]],
    spot: { x: 0.5, y: null },
  };
  const plain = (value) => JSON.parse(JSON.stringify(value));
  for (const [table, row] of [['scalars', scalars], ['customers', nested]]) {
    const columns = Object.keys(row);
    const markers = columns.map((column) => `:${column}`);
    await db.execute(`INSERT INTO ${table} (${columns}) VALUES (${markers})`, row, prepare);
    assert.deepEqual(plain((await db.execute(`SELECT * FROM ${table}`)).rows), plain([row]));
  }

  // Without preparing, the driver guesses the types, and sends names with the values.
  await db.execute('UPDATE scalars SET words = ?, d = ? WHERE id = 1', ['guessed', 2.5]);
  const select = 'SELECT words, d FROM scalars WHERE id = :id AND a = :a ALLOW FILTERING';
  const found = await db.execute(select, { a: 'plain', id: Buffer.from([0, 0, 0, 1]) });
  assert.deepEqual(rows(found), [['guessed', 2.5]]);
}

async function scenario_batches_and_conditions() {
  const db = await connect();
  const query = 'INSERT INTO numbers (k, n, v) VALUES (1, ?, ?)';
  await db.batch([{ query, params: [1, 'a'] }, { query, params: [2, 'b'] }], prepare);
  await db.batch([{ query, params: [3, 'c'] }], { logged: false, hints: [['int', 'text']] });
  const bump = "UPDATE hits SET views = views + 2 WHERE page = 'home'";
  await db.batch([bump, bump], { counter: true });
  assert.equal((await db.execute('SELECT views FROM hits')).first().views.toNumber(), 4);

  const claim = `${query} IF NOT EXISTS`;
  assert.ok((await db.execute(claim, [4, 'd'], prepare)).wasApplied());
  assert.deepEqual(rows(await db.execute(claim, [4, 'e'], prepare)), [[false, 1, 4, 'd']]);
  const both = [{ query: claim, params: [1, 'x'] }, { query, params: [5, 'y'] }];
  assert.ok(!(await db.batch(both, prepare)).wasApplied());
  assert.equal(rows(await db.execute('SELECT v FROM numbers')).join(''), 'abcd');
  await assert.rejects(db.execute('SELEC 1'), { code: types.responseErrorCodes.syntaxError });
}

async function scenario_concurrency_and_paging() {
  const db = await connect();
  const written = Array.from({ length: 12000 }, (_, n) => [1, n, `number ${n}`]);
  const insert = 'INSERT INTO numbers (k, n, v) VALUES (?, ?, ?)';
  await concurrent.executeConcurrent(db, insert, written, { concurrencyLevel: 1000 });
  const some = written.slice(0, 2000);
  const select = 'SELECT * FROM numbers WHERE k = 1 AND n = ?';
  const results = await Promise.all(some.map(([, n]) => db.execute(select, [n], prepare)));
  assert.deepEqual(results.flatMap(rows), some);

  const first = await db.execute('SELECT * FROM numbers');
  assert.equal(first.rowLength, 5000);
  const [iterated, streamed] = [[], []];
  for await (const row of first) iterated.push(row.values());
  for await (const row of db.stream('SELECT * FROM numbers', [], { ...prepare, fetchSize: 700 })) {
    streamed.push(row.values());
  }
  assert.deepEqual(iterated, written);
  assert.deepEqual(streamed, written);
}

async function scenario_prepared_statements_last() {
  const db = await connect();
  const insert = 'INSERT INTO numbers (k, n, v) VALUES (1, ?, ?)';
  const select = () => db.execute('SELECT * FROM numbers WHERE k = ?', [1], prepare);
  await db.execute(insert, [1, 'a'], prepare);
  assert.deepEqual(rows(await select()), [[1, 1, 'a']]);
  const other = await connect();
  await other.execute('ALTER TABLE numbers ADD extra int');
  await other.execute('SELECT * FROM numbers WHERE k = ?', [1], prepare);
  assert.deepEqual(rows(await select()), [[1, 1, null, 'a']]);

  assert.deepEqual(complaints, []);
  console.log('restart');
  await once(process.stdin, 'data');
  // The driver may replace its record of the only host, and so lose the host again for a moment.
  await eventually(async () => {
    try {
      await db.batch([{ query: insert, params: [2, 'b'] }], prepare);
      assert.deepEqual(rows(await select()), [[1, 1, null, 'a'], [1, 2, null, 'b']]);
      return true;
    } catch (error) {
      if (!(error instanceof errors.NoHostAvailableError)) throw error;
      return false;
    }
  });
  complaints.length = 0; // about the lost connections
}

async function scenario_object_mapper() {
  const mapper = new mapping.Mapper(await connect(), { models: { N: { tables: ['numbers'] } } });
  const numbers = mapper.forModel('N');
  await mapper.batch([1, 2, 3].map((n) => numbers.batching.insert({ k: 1, n, v: 'new' })));
  await numbers.update({ k: 1, n: 2, v: 'changed' }, { when: { v: 'new' } });
  await numbers.remove({ k: 1, n: 3 });
  const found = await numbers.find({ k: 1, n: mapping.q.gt(0) }, { orderBy: { n: 'desc' } });
  assert.deepEqual(found.toArray().map(({ n, v }) => [n, v]), [[2, 'changed'], [1, 'new']]);
}

async function tokens() {
  const db = await connect('Library');
  await db.execute('CREATE TABLE t (k text PRIMARY KEY)');
  for (const key of ['a', 'größer als sechzehn Bytes']) {
    await db.execute('INSERT INTO t (k) VALUES (?)', [key], prepare);
    const token = db.metadata.newToken(Buffer.from(key)).getValue();
    const found = await db.execute('SELECT k FROM t WHERE token(k) = ?', [token], prepare);
    assert.deepEqual(rows(found), [[key]]);
    assert.deepEqual(db.getReplicas('Library', Buffer.from(key)), db.hosts.values());
  }
  assert.equal(db.metadata.getTokenRanges().size, 1);
}

async function login(certificate) {
  const sslOptions = { ca: [fs.readFileSync(certificate)], rejectUnauthorized: true };
  const connectAs = (username, password) =>
    connect(null, { sslOptions, credentials: { username, password } });
  const table = '"Library"."Standard"';
  const select = `SELECT column1 FROM ${table}`;
  const db = await connectAs('app', 'secret');
  await db.execute(`INSERT INTO ${table} (key, column1, value) VALUES (0x01, 0x02, 0x03)`);
  assert.deepEqual(rows(await db.execute(select)), [[Buffer.from([2])]]);
  const guest = await connectAs('guest', 'welcome');
  await assert.rejects(guest.execute(select), { code: types.responseErrorCodes.unauthorized });
  assert.deepEqual(complaints, []);
  await assert.rejects(
    connectAs('app', 'wrong'),
    (error) => Object.values(error.innerErrors)[0] instanceof errors.AuthenticationError,
  );
  complaints.length = 0;
}

const functions = {
  scenario_metadata,
  scenario_events,
  scenario_values,
  scenario_batches_and_conditions,
  scenario_concurrency_and_paging,
  scenario_prepared_statements_last,
  scenario_object_mapper,
  tokens,
  login,
};

// A rejection ends the process with its message and a failing status.
functions[name](argument).then(async () => {
  assert.deepEqual(complaints, []);
  // Not shutdown(), after which a driver that lost its only host may still reconnect to it.
  process.stdout.write('done\n', () => process.exit());
});
