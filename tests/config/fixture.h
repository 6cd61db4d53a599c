/* fixture.h: what the tests of src/config share. Each writes its XML to one scratch file. */
#pragma once

#include "../support/checks.h"
#include "config/config.h"

#define STORAGE(xml) "<Storage>" xml "</Storage>"
#define KEYSPACE(xml) "<Keyspace Name='K'>" xml "</Keyspace>"
#define FAMILY(attributes) KEYSPACE("<ColumnFamily Name='F' " attributes "/>")
#define COLUMNS(attributes, xml)                                                                   \
    KEYSPACE("<ColumnFamily Name='F' " attributes ">" xml "</ColumnFamily>")

/* The working directory, in which the file is SCRATCH_FILE. */
extern char *scratch_dir;
#define SCRATCH_FILE "storage-conf.xml"

void write_scratch_file(ClnBytes contents);
ClnConfig *try_load(ClnBytes contents, GError **error);

/* These fail the test where the file is not accepted, or not refused with @message in the error. */
ClnConfig *load(const char *xml);
void assert_refused(const char *xml, const char *message);

/* Expects exactly one warning. */
void assert_warns(const char *xml, const char *message);

const ClnFamily *family_of(const ClnConfig *config, const char *keyspace, const char *name);

void add_check_tests(void);
void add_cluster_tests(void);
void add_column_tests(void);
void add_file_tests(void);
void add_memory_cap_tests(void);
void add_name_tests(void);
void add_schema_tests(void);
void add_settings_tests(void);
void add_user_tests(void);
