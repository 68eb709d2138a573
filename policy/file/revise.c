#include "policy/file/revise.h"

#include <iconv.h>
#include <string.h>
#include <strings.h>

typedef struct line {
    const char *text;    // Without its ending.
    int settings;        // How many of its bytes come before the comment and the space around that.
    const char *comment; // From the '#', or NULL. Also NULL once it has been written.
} line;

typedef struct lines {
    line *first, *end;
} lines;

static line parse_line(const char *text) {
    line parsed = {.text = text};
    char quote = 0;
    for (const char *at = text; *at && !parsed.comment; at++) {
        const char before = at == text ? ' ' : at[-1];
        if (quote) {
            quote = *at == quote && before != '\\' ? 0 : quote;
        } else if (*at == '#' && strchr(" \t", before)) {
            parsed.comment = at;
        } else if (strchr("'\"", *at) && strchr(" \t[{,'", before)) {
            quote = *at;
        }
        if (!parsed.comment && !strchr(" \t", *at)) {
            parsed.settings = (int)(at + 1 - text);
        }
    }
    return parsed;
}

static hunch_status split(const char *text, hn_arena *arena, lines *all, hunch_error *error) {
    char *rest = hn_arena_printf(arena, "%s", text + strspn(text, "\xef\xbb\xbf"));
    size_t count = 1;
    for (const char *at = text; *at; at++) {
        count += *at == '\n' || *at == '\r';
    }
    HN_TRY(rest ? HN_ALLOC(arena, all->first, count, error) : hn_out_of_memory(error));
    for (all->end = all->first; *rest;) {
        const char *start = rest;
        char *ending = rest + strcspn(rest, "\r\n");
        rest = ending + (*ending != 0) + (strncmp(ending, "\r\n", 2) == 0);
        *ending = 0;
        *all->end++ = parse_line(start);
    }
    return HUNCH_OK;
}

// YAML may also be UTF-16, which begins with a byte-order mark.
static hunch_status split_file(hn_mapping file, hn_arena *arena, lines *all, hunch_error *error) {
    char *text = NULL;
    size_t room = 2 * file.size;
    HN_TRY(HN_ALLOC(arena, text, room + 1, error));
    iconv_t decoder = iconv_open("UTF-8", file.size && file.data[0] >= 0xfe ? "UTF-16" : "UTF-8");
    if ((intptr_t)decoder == -1) {
        return hn_fail_errno(error, "the policy's text");
    }
    iconv(decoder, &(char *){(char *)file.data}, &file.size, &(char *){text}, &room);
    iconv_close(decoder);
    return split(text, arena, all, error);
}

static bool same_key(const line *a, const line *b) {
    const char *first = a->text + strspn(a->text, " ");
    const char *second = b->text + strspn(b->text, " ");
    return a->settings && b->settings && strncasecmp(first, second, strcspn(first, ":") + 1) == 0;
}

static bool begins_block(const line *l) {
    return l->settings && !strchr(" \t-]}", l->text[0]);
}

// A top-level key's lines, up to the last that has a setting.
static lines block_at(line *first, const line *end) {
    lines block = {first, first + 1};
    for (line *l = first + 1; l < end && !begins_block(l); l++) {
        block.end = l->settings ? l + 1 : block.end;
    }
    return block;
}

static lines find_block(lines all, const line *key) {
    for (line *l = all.first; l < all.end; l++) {
        if (begins_block(l) && same_key(l, key)) {
            return block_at(l, all.end);
        }
    }
    return (lines){all.end, all.end};
}

static bool is_same(lines a, lines b) {
    while (a.first < a.end && b.first < b.end && strcmp(a.first->text, b.first->text) == 0) {
        a.first++;
        b.first++;
    }
    return a.first == a.end && b.first == b.end;
}

static void write_lines(lines block, FILE *stream) {
    for (const line *l = block.first; l < block.end; l++) {
        fprintf(stream, "%s\n", l->text);
    }
}

static void write_comments(lines old, FILE *stream) {
    for (line *l = old.first; l < old.end; l++) {
        if (l->comment) {
            fprintf(stream, "%s\n", l->settings ? l->comment : l->text);
            l->comment = NULL;
        }
    }
}

// Each comment stays with its key. Those of keys that are gone come last.
static void replace_block(lines old, lines block, FILE *stream) {
    for (const line *l = block.first; l < block.end; l++) {
        line *match = old.first;
        while (match < old.end && !same_key(l, match)) {
            match++;
        }
        line *above = match;
        while (match < old.end && above > old.first && !above[-1].settings) {
            above--;
        }
        write_comments((lines){above, match}, stream);
        const bool remarked = match < old.end && match->comment;
        fprintf(stream, "%s%s\n", l->text, remarked ? match->text + match->settings : "");
        if (remarked) {
            match->comment = NULL;
        }
    }
    write_comments(old, stream);
}

static void revise(lines file, lines before, lines after, FILE *stream) {
    for (line *l = file.first; l < file.end;) {
        const lines old = begins_block(l) ? block_at(l, file.end) : (lines){l, l + 1};
        if (begins_block(l) && !is_same(find_block(before, l), find_block(after, l))) {
            replace_block(old, find_block(after, l), stream);
        } else {
            write_lines(old, stream);
        }
        l = old.end;
    }
    for (line *l = after.first; l < after.end; l = block_at(l, after.end).end) {
        if (find_block(file, l).first == file.end) {
            write_lines(block_at(l, after.end), stream);
        }
    }
}

static hunch_status write_revision(FILE *stream, const hn_revision *r, hn_arena *scratch,
                                   hunch_error *error) {
    static const char last_heading[] = "# Tuned on ";
    lines file = {0};
    lines before = {0};
    lines after = {0};
    HN_TRY(split_file(r->file, scratch, &file, error));
    HN_TRY(split(r->before ? r->before : "", scratch, &before, error));
    HN_TRY(split(r->after, scratch, &after, error));
    if (r->heading) {
        fprintf(stream, "# %s\n", r->heading);
        file.first += file.first < file.end &&
                      strncmp(file.first->text, last_heading, strlen(last_heading)) == 0;
    }
    if (r->before) {
        revise(file, before, after, stream);
    } else {
        write_comments(file, stream);
        write_lines(after, stream);
    }
    return HUNCH_OK;
}

hunch_status hn_revision_write(FILE *stream, const void *context, hunch_error *error) {
    hn_arena scratch = {0};
    const hunch_status status = write_revision(stream, context, &scratch, error);
    hn_arena_free(&scratch);
    return status;
}
