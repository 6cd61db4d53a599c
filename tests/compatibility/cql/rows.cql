-- Rows for the tables of schema.cql, and for Thrift families of the shipped storage-conf.xml.
INSERT INTO shop.scalars (id, a, big, bytes, flag, day, price, d, f, host, small, words, clock,
    moment, event, tiny, u, huge)
    VALUES (1, 'plain', -9223372036854775808, 0x00ff, true, '1969-07-20', -12.50, 1.5e10, 0.25,
    '2001:db8::1', -32768, 'It''s "日本語", too', '23:59:59.999999999',
    '2013-11-20 08:00:00.010+0000', 5a0c6f40-51f3-11e3-8f96-0800200c9a66, 127,
    f47ac10b-58cc-4372-a567-0e02b2c3d479, -18446744073709551617);
INSERT INTO shop.scalars (id) VALUES (2);
INSERT INTO shop.customers (name, home, visits, tags, scores, pair, places, grid, spot)
    VALUES ('anne', {street: 'Church Street', spot: {x: 53.5, y: -2}, phones: {'1', '2'}},
    ['2020-01-02', '2020-01-01'], {'b', 'a'}, {'chess': 3, 'go': -1}, (1, 'one'),
    {'work': {street: 'Mill Lane', spot: {x: 0, y: 1}, phones: {'3'}}}, [[1, 2], [3]],
    {x: 1, y: 2});
INSERT INTO shop.customers (name, tags) VALUES ('emily', {'a'});
INSERT INTO shop.orders (region, year, placed, line, manager, item)
    VALUES ('north', 2020, '2020-01-01', 1, 'anne', 'ink');
INSERT INTO shop.orders (region, year, placed, line, item)
    VALUES ('north', 2020, '2020-01-02', 1, 'paper');
UPDATE shop.hits SET views = views + 7 WHERE page = 'home';
INSERT INTO shop.narrow (k, a, b) VALUES ('k', 1, 'b');
INSERT INTO shop.wider (k, c, d, v) VALUES ('k', 1, 'd', 2);
INSERT INTO shop.bare (k, c) VALUES ('k', 1);
INSERT INTO "Examples"."AddressBook" (key, column1, column2, value) VALUES (0x01, 'a', 'b', 0x02);
INSERT INTO "Examples"."Users" (key, born) VALUES ('mary', 1797);
UPDATE "Examples"."PageViews" SET value = value + 2 WHERE key = 0x01 AND column1 = 'today';
