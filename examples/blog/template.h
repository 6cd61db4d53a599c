/* template.h: renders the templates, which are compiled in. They use this subset of Mustache:
 *
 *   {{name}}             a string, escaped for HTML and XML, in text and in quoted attributes
 *   {{{name}}}           a string that is markup already
 *   {{#name}}..{{/name}} once for each object of an array, or once for anything else not empty
 *   {{^name}}..{{/name}} once if it is missing, false or empty
 *   {{>file}}            another template
 *
 * A name is looked for in the innermost object first. Templates are part of the program, so a
 * mistake in one is an assertion. */
#pragma once

#include <jansson.h>

/* The text of a file listed in blog.gresource.xml, such as "static/style.css". Never freed. */
const char *resource_text(const char *folder, const char *file);

/* Returns UTF-8, whatever bytes @view holds. The caller frees it. */
char *template_render(const char *file, json_t *view);
