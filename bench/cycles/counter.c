// A plugin for qemu-aarch64. It counts how often each block of code runs, and passes every load and
// store through a model of the caches. The guest turns counting on and off by calling getppid.
//
//     -plugin libcycles-counter.so,out=FILE,cache=32768x2,cache=1048576x16
//
// Each stretch that was counted becomes a line of JSON. Only the first thread is watched.
#include <dlfcn.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

// Debian ships no header for these. They are the calls that every version of the interface has.
typedef struct translation translation;
typedef struct instruction instruction;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*call)(uint64_t, translation *));
void qemu_plugin_register_vcpu_tb_exec_cb(translation *t, void (*call)(unsigned, void *), int flags,
                                          void *context);
void qemu_plugin_register_vcpu_mem_cb(instruction *i,
                                      void (*call)(unsigned, uint32_t, uint64_t, void *), int flags,
                                      int kinds, void *context);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t id,
                                              void (*call)(uint64_t, unsigned, int64_t, int64_t));
size_t qemu_plugin_tb_n_insns(const translation *t);
instruction *qemu_plugin_tb_get_insn(const translation *t, size_t index);
void *qemu_plugin_insn_haddr(const instruction *i);
unsigned qemu_plugin_mem_size_shift(uint32_t access);
EXPORTED int qemu_plugin_install(uint64_t id, const void *about, int argc, char **argv);
EXPORTED int qemu_plugin_version;

enum {
    GETPPID = 173,
    LOADS_AND_STORES = 3,
    LINE_BYTES = 64,
    MOST_CACHES = 3,
};

typedef struct block {
    uint64_t runs;
    struct block *next; // Among those that have run.
    struct block *rest; // qemu also ends a block at the edge of a page. This is what followed it.
    bool branches;
    size_t length;
    uint32_t code[];
} block;

// Each set holds its lines with the latest first, and drops the one that was used longest ago.
typedef struct cache {
    uint64_t *lines;
    size_t sets, ways;
    uint64_t misses;
} cache;

static FILE *out;
static bool counting, begun;
static block *blocks;
static cache caches[MOST_CACHES];
static size_t cache_count;
static uint64_t bytes;

static bool holds(cache *c, uint64_t line) {
    uint64_t *set = c->lines + (line & (c->sets - 1)) * c->ways;
    uint64_t carried = line;
    for (size_t way = 0; way < c->ways; way++) {
        const uint64_t displaced = set[way];
        set[way] = carried;
        if (displaced == line) {
            return true;
        }
        carried = displaced;
    }
    c->misses++;
    return false;
}

static void on_access(unsigned thread, uint32_t access, uint64_t address, void *context) {
    (void)context;
    if (begun && thread == 0) {
        const size_t size = (size_t)1 << qemu_plugin_mem_size_shift(access);
        bytes += size;
        for (uint64_t line = address / LINE_BYTES; line * LINE_BYTES < address + size; line++) {
            for (size_t level = 0; level < cache_count && !holds(&caches[level], line); level++) {
            }
        }
    }
}

static void on_run(unsigned thread, void *context) {
    static block *unfinished;
    block *b = context;
    if (thread != 0) {
        return;
    }
    if (unfinished) {
        unfinished->rest = b;
    } else if (counting && b->runs++ == 0) {
        b->next = blocks;
        blocks = b;
    }
    unfinished = b->branches ? NULL : b;
}

// Of the class that has the branches and the system instructions, but not one of the latter.
static bool is_branch(uint32_t code) {
    return (code & 0x1c000000) == 0x14000000 && code >> 24 != 0xd5;
}

static void on_translation(uint64_t id, translation *t) {
    (void)id;
    const size_t length = qemu_plugin_tb_n_insns(t);
    block *b = calloc(1, sizeof *b + length * sizeof *b->code);
    for (; b->length < length; b->length++) {
        instruction *i = qemu_plugin_tb_get_insn(t, b->length);
        memcpy(&b->code[b->length], qemu_plugin_insn_haddr(i), sizeof *b->code);
        qemu_plugin_register_vcpu_mem_cb(i, on_access, 0, LOADS_AND_STORES, NULL);
        b->branches = is_branch(b->code[b->length]);
    }
    qemu_plugin_register_vcpu_tb_exec_cb(t, on_run, 0, b);
}

static void report(void) {
    fprintf(out, "{\"bytes\": %" PRIu64 ", \"misses\": [", bytes);
    for (size_t level = 0; level < cache_count; level++) {
        fprintf(out, "%s%" PRIu64, level ? ", " : "", caches[level].misses);
    }
    fputs("], \"blocks\": [", out);
    for (; blocks; blocks = blocks->next) {
        fputs("[\"", out);
        for (const block *b = blocks; b; b = b->rest) {
            for (size_t i = 0; i < b->length; i++) {
                fprintf(out, "%08" PRIx32, __builtin_bswap32(b->code[i]));
            }
        }
        fprintf(out, "\", %" PRIu64 "]%s", blocks->runs, blocks->next ? ", " : "");
        blocks->runs = 0;
    }
    fputs("]}\n", out);
    fflush(out);
}

static void on_system_call(uint64_t id, unsigned thread, int64_t number, int64_t result) {
    (void)id, (void)result;
    if (number != GETPPID || thread != 0) {
        return;
    }
    if (counting) {
        report();
    }
    begun = true;
    counting = !counting;
    bytes = 0;
    for (size_t level = 0; level < cache_count; level++) {
        caches[level].misses = 0;
    }
}

// qemu 9 brought scoreboards, and with them refuses the first version.
__attribute__((constructor)) static void choose_version(void) {
    qemu_plugin_version = dlsym(RTLD_DEFAULT, "qemu_plugin_scoreboard_new") ? 2 : 1;
}

int qemu_plugin_install(uint64_t id, const void *about, int argc, char **argv) {
    (void)about;
    out = fopen(strchr(argv[0], '=') + 1, "we");
    for (; (int)cache_count + 1 < argc && cache_count < MOST_CACHES; cache_count++) {
        cache *c = &caches[cache_count];
        char *rest = strchr(argv[cache_count + 1], '=');
        const size_t lines = strtoul(rest + 1, &rest, 10) / LINE_BYTES;
        c->ways = strtoul(rest + 1, NULL, 10);
        c->sets = lines / c->ways;
        c->lines = calloc(lines, sizeof *c->lines);
    }
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_vcpu_syscall_ret_cb(id, on_system_call);
    return out ? 0 : 1;
}
