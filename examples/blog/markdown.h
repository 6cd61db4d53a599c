/* markdown.h: renders CommonMark, and shows any HTML in it as text.
 * The caller frees each result. */
#pragma once

/* Safe to put in a page as it is. */
char *markdown_html(const char *source);
/* The start of the first paragraph, as plain text. */
char *markdown_excerpt(const char *source);
