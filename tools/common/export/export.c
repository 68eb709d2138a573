#include "tools/common/export/formats.h"

const char *const hn_export_format_names[] = {"csv", "ebird", "dwc"};

hunch_status hn_export_write(FILE *stream, const void *context, hunch_error *error) {
    static hunch_status (*const formats[])(hn_csv_writer *, const hn_export *, hunch_error *) = {
        hn_export_table, hn_export_ebird, hn_export_darwin_core};
    const hn_export *export = context;
    return formats[export->format](&(hn_csv_writer){.stream = stream, .crlf = true}, export, error);
}
