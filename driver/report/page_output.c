#include "driver/report/page_output.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"

enum { PAGE_MAX_BYTES = 256 << 20 };

/* These are in driver/page/page.html and html.c. A page that a browser saved again has others. */
static bool is_our_page(const char *path)
{
    char *text = file_read(path, PAGE_MAX_BYTES, NULL);
    bool ours = text && text_starts(text, "<!doctype html>\n") &&
                strstr(text, "\n<title>Malloc lab</title>\n") &&
                strstr(text, "\n<script id=\"data\" type=\"application/json\">{\"kind\": \"") &&
                text_ends(text, "</script>\n</body>\n</html>\n");
    free(text);
    return ours;
}

const output_kind PAGE_OUTPUT = {"a page as mdriver wrote it", is_our_page};
