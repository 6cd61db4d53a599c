// The Node.js driver, for ../test_prepared.py, which describes the commands.
'use strict';

const readline = require('node:readline');
const { Client } = require('cassandra-driver');

const client = new Client({
  contactPoints: [`127.0.0.1:${process.argv[2]}`],
  localDataCenter: 'datacenter1',
});
const lines = readline.createInterface({ input: process.stdin })[Symbol.asyncIterator]();

function spell(value) {
  if (value === null || typeof value !== 'object') {
    return String(value);
  }
  return `(${Object.entries(value).map(([name, it]) => `${name}=${spell(it)}`).sort().join(' ')})`;
}

// The driver does not show the types of markers, so the statement's text stands in for them.
function valuesFor(text) {
  if (!text.includes('?')) {
    return [];
  }
  return [text.includes('SET u =') ? { a: 97, b: 98, c: 99 } : 5];
}

async function run(text, pauses) {
  const rows = [];
  const result = await client.execute(text, valuesFor(text), { prepare: true, fetchSize: 1 });
  for await (const row of result.rows ? result : []) {
    rows.push(spell(row));
    if (pauses && rows.length === 1) {
      console.log('paused');
      await lines.next();
    }
  }
  return rows.join('');
}

async function main() {
  for (let line = await lines.next(); !line.done; line = await lines.next()) {
    const [command, ...words] = line.value.split(' ');
    try {
      if (command === 'forget') {
        client.metadata.clearPrepared();
      }
      console.log('ok', words.length ? await run(words.join(' '), command === 'pause') : '');
    } catch (error) {
      console.log('error', JSON.stringify(error.message));
    }
  }
  process.exit();
}

main();
