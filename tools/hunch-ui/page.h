// The files of page/, compiled in. They are the only files that are ever served.
#ifndef HUNCH_TOOLS_HUNCH_UI_PAGE_H
#define HUNCH_TOOLS_HUNCH_UI_PAGE_H

typedef struct ui_page_file {
    const char *path, *type, *text;
} ui_page_file;

extern const ui_page_file ui_page_files[]; // Ends with a NULL path.

#endif
