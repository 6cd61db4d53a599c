/* Cutting scripts into statements, and parsing those. */
#include "../../support/checks.h"
#include "tools/shell/error.h"
#include "tools/shell/parser.h"
#include "tools/shell/script.h"
#include "tools/shell/target.h"

enum {
    FUZZ_ROUNDS = 60000,
};

/* Scripts */

/* Returns each statement as "LINE:TEXT|", with @input fed @step bytes at a time. */
static char *cut(ClnBytes input, gsize step)
{
    g_auto(ClnScript) script = {0};
    GString *out = g_string_new(NULL);
    while (input.len) {
        ClnBytes chunk = cln_bytes(input.data, MIN(step, input.len)), statement;
        input = cln_bytes_after(input, chunk.len);
        while (chunk.len) {
            g_assert_true(cln_script_next(&script, &chunk, &statement, NULL));
            if (statement.data)
                g_string_append_printf(out, "%u:%.*s|", script.line, (int)statement.len,
                                       statement.data);
        }
    }
    ClnBytes rest = cln_script_pending(&script);
    if (rest.len)
        g_string_append_printf(out, "%u:%.*s", script.line, (int)rest.len, rest.data);
    return g_string_free(out, FALSE);
}

static void test_cutting(void)
{
    static const char *const cases[][2] = {
        {"", ""},
        {" ;;\n\t\n", ""},
        {"a; b\n\n  c", "1:a|1:b|3:c"},
        {"a\r\nb\rc\r\n", "1:a|2:b|3:c|"},
        {"\357\273\277# one\na", "2:a"},
        {"a -- it's; all\nb # {\nc--d#e", "1:a |2:b |3:c--d#e"},
        {"a ';\r\n# \"' \"'\";b", "1:a ';\n# \"' \"'\"|2:b"},
        {"a '\\';' '\\\\';b", "1:a '\\';' '\\\\'|1:b"},
        {"a {\n b, # c\n{}\n}\nd", "1:a {\n b, \n{}\n}|5:d"},
        {"a {;b\nc }\nd", "1:a {|1:b|2:c }|3:d"},
        {"a /* ; '\n**/ b/*c\n/*/ */d", "1:a  b/*c|3:d"},
        {"CREATE\n a # b\n c;updates\nd", "1:CREATE\n a \n c|3:updates|4:d"},
        {"\u3000\n\u00a0create\u00a0à\u00a0# b\n'\u00a0';", "2:create à \n'\u00a0'|"},
        {"a [\nb 'open\nc\n", "1:a [|2:b 'open\nc\n"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (gsize step = 1; step <= 64; step *= 2) {
            g_autofree char *statements = cut(cln_bytes_of(cases[i][0]), step);
            g_assert_cmpstr(statements, ==, cases[i][1]);
        }
    }
}

static void test_longest_statement(void)
{
    g_auto(ClnScript) script = {0};
    g_autoptr(GError) error = NULL;
    g_autofree char *megabyte = g_strnfill(1 << 20, 'x');
    ClnBytes input = BYTES("'"), statement;
    guint fed = 0;
    for (; cln_script_next(&script, &input, &statement, &error); fed++)
        input = cln_bytes(megabyte, 1 << 20);
    g_assert_cmpuint(fed, ==, CLN_MAX_STATEMENT_MB);
    assert_holds(error->message, "limit of 64 MB");
}

/* Statements */

static ClnShellCommand *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    ClnShellCommand *command = cln_shell_command_parse(cln_bytes_of(text), &error);
    g_assert_no_error(error);
    return command;
}

static ClnLiteral name_at(const ClnShellCommand *command, guint step, guint index)
{
    return g_array_index(command->path[step].names, ClnLiteral, index);
}

static void test_paths(void)
{
    g_autoptr(ClnShellCommand) get =
        parse("GET 'a.b' . Fam-1 [ key ][long(-5), 0xFF]['x':] Reversed LIMIT 7 as Long");
    g_assert_cmpint(get->verb, ==, CLN_SHELL_VERB_GET);
    g_assert_cmpstr(get->keyspace, ==, "a.b");
    g_assert_cmpstr(get->family, ==, "Fam-1");
    g_assert_cmpuint(get->depth, ==, 3);
    assert_bytes(name_at(get, 0, 0).text, BYTES("key"));
    assert_bytes(name_at(get, 1, 0).text, BYTES("-5"));
    g_assert_cmpstr(name_at(get, 1, 0).type->name, ==, "LongType");
    g_assert_true(name_at(get, 1, 1).type == &cln_shell_hex_type);
    g_assert_null(get->path[2].names);
    assert_bytes(get->path[2].low.text, BYTES("x"));
    g_assert_null(get->path[2].high.text.data);
    g_assert_true(cln_shell_command_has(get, CLN_CLAUSE_REVERSED));
    g_assert_cmpint(get->limit, ==, 7);
    g_assert_cmpstr(get->as->name, ==, "LongType");
}

static void test_text(void)
{
    const struct {
        const char *typed;
        ClnBytes meant;
    } cases[] = {
        {"''", BYTES("")},
        {"'it''s'", BYTES("it's")},
        {"''''", BYTES("'")},
        {"\"it's \\\"so\\\"\"", BYTES("it's \"so\"")},
        {"'\\n\\r\\t\\\\\\x00\\xfF'", BYTES("\n\r\t\\\0\xff")},
        {"'\\u{e9}\\u{1F600}'", BYTES("é😀")},
        {"'0x41'", BYTES("0x41")},
        {"reader@example.org", BYTES("reader@example.org")},
        {"\302\240हिन्दी\302\240", BYTES("हिन्दी")},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("set F[k][c] =", cases[i].typed, NULL);
        g_autoptr(ClnShellCommand) set = parse(text);
        g_assert_null(set->assigned.value.type);
        assert_bytes(set->assigned.value.text, cases[i].meant);
    }
}

static void test_braces(void)
{
    g_autoptr(ClnShellCommand) set =
        parse("set F[k] = {a: {b: 1,\n c: 2,}, uuid(): {d: 3}} timestamp -1");
    const ClnShellEntry *members = (ClnShellEntry *)set->assigned.members->data;
    g_assert_cmpuint(set->assigned.members->len, ==, 2);
    assert_bytes(g_array_index(members[0].members, ClnShellEntry, 1).value.text, BYTES("2"));
    g_assert_null(members[1].name.text.data);
    g_assert_nonnull(cln_shell_type_generator(members[1].name.type));
    g_assert_cmpint(set->timestamp, ==, -1);
}

static void test_describe(void)
{
    static const char *const cases[][3] = {
        {"describe", NULL, NULL},
        {"desc A", NULL, "A"},
        {"describe A.B", "A", "B"},
        {"describe keyspace A", "A", NULL},
        {"describe keyspace", NULL, "keyspace"},
        {"describe keyspace.B", "keyspace", "B"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(ClnShellCommand) command = parse(cases[i][0]);
        g_assert_cmpstr(command->keyspace, ==, cases[i][1]);
        g_assert_cmpstr(command->family, ==, cases[i][2]);
    }
}

static void test_mistakes(void)
{
    static const char *const cases[][2] = {
        {"gte F[k]", "no command \"gte\""},
        {"[k]", "expected a command at \"[k]\""},
        {"get", "expected a column family, but the statement ends (usage: get PATH"},
        {"get F[]", "expected a row key at \"]\""},
        {"get F[two words]", "expected \"]\" at \"words]\""},
        {"get F[‘k’]", "not curly"},
        {"get F['k]", "a quote is not closed"},
        {"get F['C:\\dir']", "\\xNN or \\u{N} at \"\\dir']\""},
        {"get F['\\u{d800}']", "\\u{N}"},
        {"get F['\\x4']", "\\xNN"},
        {"get F[\xe9]", "not UTF-8"},
        {"get F[k][a][b][c]", "no path is longer"},
        {"get F[k] limit 0", "a number above 0 at \"0\""},
        {"get F[k] limit 9223372036854775808", "a number above 0"},
        {"get F[k] limit 1 limit 2", "\"limit\" is given twice"},
        {"get F[k] as float80", "no type \"float80\"; use one of ascii"},
        {"get F[long()]", "expected a value"},
        {"del F[k] limit 1", "the end of the statement at \"limit 1\""},
        {"set F[k][c] v", "expected \"=\""},
        {"set F[k][c] = two words", "at \"words\""},
        {"set F[k] = {}", "expected a name"},
        {"set F[k] = {a: {b: {c: d}}}", "expected a value at \"{c: d}}}\""},
        {"use 'a\\x00b'", "cannot hold"},
        {"get F[k][(a b)]", "expected \",\" or \")\""},
        {"get F[k][((((((((((((((((((a))))))))))))))))))]", "expected a part"},
        {"list F where a != 1", "expected =, <"},
        {"set F[k][c] = v with ttl = 0", "a number above 0"},
        {"set F[k][c] = v ttl 2147483648", "in seconds"},
        {"create table T", "usage: create keyspace"},
        {"update index on F[c]", "usage: update keyspace"},
        {"update keyspace K", "expected \"with\""},
        {"drop index on F", "a column, in brackets"},
        {"create keyspace K\nuse K", "the end of the statement at \"use K\""},
        {"create column family F with comparator = A(B", "expected \")\""},
        {"create column family F with a = [[[[1]]]]", "expected a value"},
        {"show tables", "usage: show keyspaces"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(cln_shell_command_parse(cln_bytes_of(cases[i][0]), &error));
        g_assert_error(error, CLN_SHELL_ERROR, CLN_SHELL_SYNTAX);
        assert_holds(error->message, cases[i][1]);
    }
}

/* Fuzzing */

static const char *const seeds[] = {
    "get K.F['k'][timeuuid()]['a':\"b\\n\"] reversed limit 10 as long",
    "set F[0x00ff] = {13814000-1dd2-11b2-8080-808080808080: {a: 'é\\u{1b}', 5: long(1)}}",
    "list F[a:][2009-09-01:'2010-01-01T00:00:00.5+02:00'] columns 3 # all\r\n",
    "del F[k][1, 2, hex('0a')] timestamp -9; describe keyspace 'K'; help set",
    "get F[k][(s: a, (1, date()))] where (a) >= 1.5 and b = 'x' /* c */; incr F[k][c] by -2",
    ("create column family F with comparator = A(b=>C)\n and column_metadata = [{column_name: (1), "
     "o: {a: 'b'}}]; drop index on F.c"),
};

static ClnBytes random_seed(void)
{
    return cln_bytes_of(seeds[random_below(G_N_ELEMENTS(seeds))]);
}

static void damage(GString *text)
{
    static const char marks[] = "'\"\\[]{}():,;.=#-<>/* \n\r\0\xff";
    gsize at = random_below(text->len + 1);
    ClnBytes other = random_seed();
    other = cln_bytes_after(other, random_below(other.len));
    switch (random_below(4)) {
    case 0:
        g_string_insert_c(text, (gssize)at, marks[random_below(sizeof marks - 1)]);
        break;
    case 1:
        g_string_erase(text, (gssize)at, at < text->len);
        break;
    case 2:
        g_string_erase(text, (gssize)at, random_below(text->len - at + 1));
        break;
    default:
        g_string_insert_len(text, (gssize)at, (const char *)other.data, random_below(other.len));
    }
}

/* Returns whether it is a statement. */
static gboolean try_statement(ClnBytes text, const ClnShellFamily *family)
{
    /* A copy of just this size, so that a sanitizer sees a read past its end. */
    g_autofree void *exact = g_memdup2(text.data, text.len);
    g_autoptr(GError) error = NULL;
    g_autoptr(ClnShellCommand) command =
        cln_shell_command_parse(cln_bytes(exact, text.len), &error);
    ClnShellTarget target = {0};
    gboolean ok = command && cln_shell_target_resolve(command, family, &target, &error);
    g_assert_true(ok == (error == NULL));
    g_assert_true(ok || g_utf8_validate(error->message, -1, NULL));
    return command != NULL;
}

static void test_fuzz(void)
{
    json_auto_t *def =
        json_pack("{s:s, s:s, s:s, s:s}", "name", "F", "column_type", "Super", "comparator_type",
                  "TimeUUIDType", "subcomparator_type", "UTF8Type");
    g_auto(ClnArena) arena = {0};
    const ClnShellFamily *family = cln_shell_family_new("K", def, &cln_thrift_classic, &arena);
    guint outcomes[2] = {0};
    for (int round = 0; round < FUZZ_ROUNDS; round++) {
        g_autoptr(GString) text = g_string_new((const char *)random_seed().data);
        for (guint n = random_below(4); n; n--)
            damage(text);
        ClnBytes input = cln_bytes(text->str, text->len), statement;
        g_autofree char *whole = cut(input, G_MAXSIZE), *in_parts = cut(input, 1 + random_below(9));
        g_assert_cmpstr(whole, ==, in_parts);

        g_auto(ClnScript) script = {0};
        while (input.len && cln_script_next(&script, &input, &statement, NULL)) {
            statement = statement.data ? statement : cln_script_pending(&script);
            if (statement.len)
                outcomes[try_statement(statement, family)]++;
        }
    }
    g_assert_cmpuint(MIN(outcomes[FALSE], outcomes[TRUE]), >, FUZZ_ROUNDS / 10);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/shell/script/cutting", test_cutting);
    g_test_add_func("/shell/script/longest-statement", test_longest_statement);
    g_test_add_func("/shell/parser/paths", test_paths);
    g_test_add_func("/shell/parser/text", test_text);
    g_test_add_func("/shell/parser/braces", test_braces);
    g_test_add_func("/shell/parser/describe", test_describe);
    g_test_add_func("/shell/parser/mistakes", test_mistakes);
    g_test_add_func("/shell/parser/fuzz", test_fuzz);
    return g_test_run();
}
