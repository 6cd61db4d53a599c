#!/usr/bin/perl
# Usage: fix-c-glib.pl FILE...
#
# Repairs, in place, the files that Thrift's c_glib generator wrote for one IDL file.
#
# Each fix finds its places twice: `places` loosely, and `edit` by the exact text that it rewrites.
# Where the two counts differ, or a fix that every IDL needs finds nothing, the generator has
# changed and the build stops. tests/compatibility/generated/fixes.c holds a test of each fix.
use strict;
use warnings;

my ($prefix) = map { m{(?:^|/)([a-z0-9]+)_\w+_types\.h$} } @ARGV
    or die "$0: no PREFIX_NAME_types.h among the arguments\n";

my $binary_keys = <<"END";
/* For the GHashTable of a map whose keys are binary. The keys are GByteArrays. */
static inline guint ${prefix}_binary_hash (gconstpointer key)
{
  const GByteArray *bytes = (const GByteArray *) key;
  guint hash = 5381;
  for (guint i = 0; i < bytes->len; i++)
    hash = hash * 33 + bytes->data[i];
  return hash;
}

static inline gboolean ${prefix}_binary_equal (gconstpointer a, gconstpointer b)
{
  const GByteArray *x = (const GByteArray *) a, *y = (const GByteArray *) b;
  return x->len == y->len && (x->len == 0 || memcmp (x->data, y->data, x->len) == 0);
}

END

my $exception_type = <<"END";

/* The library's exception, with a finalizer that chains up. */
static void exception_finalize (GObject *object)
{
  G_OBJECT_CLASS (g_type_class_peek (THRIFT_TYPE_APPLICATION_EXCEPTION))->finalize (object);
  G_OBJECT_CLASS (g_type_class_peek (THRIFT_TYPE_STRUCT))->finalize (object);
}

static void exception_class_init (gpointer cls, gpointer data G_GNUC_UNUSED)
{
  G_OBJECT_CLASS (cls)->finalize = exception_finalize;
}

static GType exception_type (void)
{
  static gsize type = 0;
  if (g_once_init_enter (&type))
    g_once_init_leave (&type, g_type_register_static_simple (
      THRIFT_TYPE_APPLICATION_EXCEPTION, "${prefix}_ApplicationException",
      sizeof (ThriftApplicationExceptionClass), exception_class_init,
      sizeof (ThriftApplicationException), NULL, 0));
  return type;
}
END

my @fixes = (
    {   fault  => 'there are no functions to hash binary keys with',
        always => 1,
        places => qr/^#define \w+_TYPES_H$/m,
        edit   => sub { s{^(?=/\* begin types \*/)}{#include <string.h>\n\n$binary_keys}mg },
    },
    {   fault  => 'binary map keys are hashed as C strings, so that rows are lost',
        places => qr/g_hash_table_new_full \([^,]*,[^,]*,[^,]*(?:thrift_string_free|byte_array)/,
        edit   => sub {
            s{g_str_hash, g_str_equal(?=, thrift_string_free)}
             {${prefix}_binary_hash, ${prefix}_binary_equal}g;
        },
    },
    {   fault  => 'a binary field that arrives twice is freed with g_free',
        places => qr/thrift_protocol_read_binary \((?:[^;]*;){2}\s*this_object->/,
        edit   => sub {
            s{g_free(?=\(this_object->\w+\);[^;]*;\s*\}\s*if \(\(ret = \w+_read_binary )}
             {g_byte_array_unref}g;
        },
    },
    {   fault  => 'finalizers do not chain up, which leaks for each object',
        always => 1,
        places => qr/^\w+_finalize \(GObject \*object\)/m,
        edit   => sub {
            s{^(\w+_finalize \(GObject \*object\)\n\{\n.*?)^\}}
             {$1  G_OBJECT_CLASS (g_type_class_peek (THRIFT_TYPE_STRUCT))->finalize (object);\n\}}msg;
        },
    },
    {   fault  => "finalizers empty a map that the caller may still hold",
        places => qr/\bg_hash_table_destroy\b/,
        edit   => sub { s/g_hash_table_destroy(?= \(tobject->)/g_hash_table_unref/g },
    },
    {   fault  => 'writing a map or set takes quadratic time, and stack for every key',
        places => qr/thrift_protocol_write_(?:map|set)_begin/,
        edit   => sub {
            s{GList\ \*key_list\ =\ NULL,\ \*iter\ =\ NULL;\s* (\w+\ \*\*\ keys); (.*?)
              if\ \(\ ?([^\n]*)\)\s* g_hash_table_foreach .*? g_list_free\ \(key_list\);}
             {g_autofree $1 = NULL;$2key_count = $3 ? g_hash_table_size ((GHashTable *) $3) : 0;
              keys = $3 ? (void *) g_hash_table_get_keys_as_array ((GHashTable *) $3, NULL) : NULL;}xsg;
        },
    },
    {   fault  => 'a message that ends inside a map leaks the entry being read',
        places => qr/thrift_protocol_read_map_begin/,
        edit   => sub {
            my @names = /\b(key\d+) = NULL;\s*\w+ ?\*? (val\d+)\b[^;]*;\s*if \(\1 != NULL/g;
            # Only GLib's own types: a struct that fails to read is freed already.
            for my $name (@names) {
                s/\b(G(?:\w*Array|HashTable)) \* $name =/g_autoptr($1) $name =/
                    or s/\b(g[a-z0-9]+) ?\* $name =/g_autofree $1 *$name =/
                    or next;
                s/\(gpointer\) $name\b/g_steal_pointer (&$name)/ or return -1;
            }
            return @names / 2;
        },
    },
    {   fault  => 'two threads that first use a type at the same time both register it',
        always => 1,
        places => qr/g_type_register_static/,
        edit   => sub {
            s{static\ GType\ type\ =\ 0;\s* if\ \(type\ ==\ 0\) (.*?)
              type\ =\ (g_type_register_static\ [^;]*);}
             {static gsize type = 0;\n\n  if (g_once_init_enter (&type))$1g_once_init_leave (&type, $2);}xsg;
        },
    },
    {   fault  => "the library's application exception leaks in the same way as a struct",
        always => 1,
        places => qr/THRIFT_TYPE_APPLICATION_EXCEPTION/,
        edit   => sub {
            my $edits = s/(?<=g_object_new \()THRIFT_TYPE_APPLICATION_EXCEPTION/exception_type ()/g
                or return 0;
            return s/^#include <\S+application_exception\.h>\n\K/$exception_type/m ? $edits : -1;
        },
    },
    {   fault  => 'a string constant makes a new copy, which leaks, at each use',
        places => qr/^#define \w+ g_strdup\b/m,
        edit   => sub { s/^(#define \w+) g_strdup \((".*")\)$/$1 $2/mg },
    },
    {   fault  => "an enum's toString function has no prefix, so two IDLs cannot share a program",
        places => qr/toString/,
        edit   => sub { s/^toString_(\w+)(?=\()/${prefix}_toString_$1/mg },
    },
);

my %found;
for my $file (@ARGV) {
    open my $in, '<', $file or die "$0: $file: $!\n";
    local $_ = do { local $/; <$in> };
    for my $fix (@fixes) {
        my $places = () = /$fix->{places}/g;
        my $edits = $fix->{edit}->() || 0;
        $edits == $places
            or die "$0: $file: fixed $edits of $places places where $fix->{fault}\n";
        $found{$fix} += $places;
    }
    open my $out, '>', $file or die "$0: $file: $!\n";
    print {$out} $_ and close $out or die "$0: $file: $!\n";
}
for my $fix (grep { $_->{always} && !$found{$_} } @fixes) {
    die "$0: found no place where $fix->{fault}\n";
}
