/* record.h: one record of the commit log, which holds the changes of one commit. ../FORMAT.md has
 * the layout.
 * Ownership: records and changes borrow their bytes. Threads: any. */
#pragma once

#include "store/embedded/format/keys.h"

/* These numbers are stored. */
typedef enum {
    CLN_CHANGE_NONE, /* is never logged */
    CLN_CHANGE_PUT,
    CLN_CHANGE_DELETE,
    CLN_CHANGE_MERGE,        /* the value is a merge operand for a row header */
    CLN_CHANGE_DELETE_RANGE, /* the value is the key at which the range ends */
} ClnChangeKind;

typedef struct {
    ClnBytes key;
    ClnChangeKind kind;
    ClnBytes value;
} ClnChange;

typedef struct {
    const ClnChange *all;
    gsize count;
} ClnChanges;

enum {
    CLN_LOG_HEADER_SIZE = 32,
};

typedef struct {
    guint64 size;     /* of the whole record */
    guint64 sequence; /* the first commit is 1, and there are no gaps */
    gint64 time;      /* of the commit, in Unix microseconds */
} ClnLogHeader;

/* Names a commit. Two histories that have parted can have the same sequence numbers, but not the
 * same checksums. */
typedef struct {
    guint64 sequence, checksum;
    gint64 time; /* that of the commit, or a later one up to which there was no other */
} ClnCommitMark;

static inline gboolean cln_commit_marks_match(ClnCommitMark a, ClnCommitMark b)
{
    return a.sequence == b.sequence && a.checksum == b.checksum;
}

gsize cln_log_record_size(ClnChanges changes);

/* Fills the @header.size bytes at @out. */
void cln_log_record_encode(ClnLogHeader header, ClnChanges changes, guint8 *out);

/* Each reads the first CLN_LOG_HEADER_SIZE bytes of a record, and checks nothing. */
ClnLogHeader cln_log_record_header(const guint8 *record);
ClnCommitMark cln_log_record_mark(const guint8 *record);

/* Whether a record of @size, which is too large to hold, has @checksum. @read returns some of its
 * bytes from an offset on, or none if it cannot. */
gboolean cln_log_record_check_parts(guint64 checksum, guint64 size,
                                    ClnBytes (*read)(gpointer data, guint64 offset), gpointer data);

/* Whether @record has the right checksum, and is well formed. The functions below need that. */
gboolean cln_log_record_is_valid(ClnBytes record);

/* Reads the change at *@offset, which starts as 0, and advances that. Returns FALSE at the end. */
gboolean cln_log_record_next(ClnBytes record, gsize *offset, ClnChange *change);

/* Returns a change again, given only its @key as cln_log_record_next returned it. */
ClnChange cln_log_change_of(ClnBytes key);
