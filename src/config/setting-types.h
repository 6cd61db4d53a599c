/* setting-types.h: the types of settings that more than one table uses, and helpers for the types
 * that a table defines for itself. */
#pragma once

#include "config/setting.h"

extern const ClnSettingType cln_text_setting;   /* char * */
extern const ClnSettingType cln_number_setting; /* guint, or gint32 if the row's @max fits in one */
extern const ClnSettingType cln_path_setting;   /* char *, made absolute */
extern const ClnSettingType cln_boolean_setting; /* gboolean */

/* The @check of a path. It warns that "~" and variables are not expanded. */
void cln_check_path_setting(const ClnXmlNode *node, const void *field,
                            const ClnParseContext *context);

/* Appends @text to *@list, which may be NULL, and takes ownership of it. */
void cln_strv_add(GStrv *list, char *text);

/* Whether @text looks like a host name or is an IP address. Resolves nothing. */
gboolean cln_is_host(const char *text);

/* Fails unless @text is an address that clients can be told to connect to: a numeric IP address
 * other than the wildcard. */
gboolean cln_check_advertisable(const char *text, GError **error);
