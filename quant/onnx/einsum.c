// Einsum, as sums and matrix products of its operands, from left to right.
#include <ctype.h>
#include <string.h>

#include "quant/onnx/operators.h"

// A letter for each axis. Those that "..." stands for have digits, with '0' for the last.
typedef struct labels {
    char text[HN_MAX_RANK + 1];
} labels;

typedef struct operand {
    hn_value value;
    labels axes;
} operand;

static bool has(const char *text, char label) {
    return strchr(text, label) != NULL;
}

static void append(const hn_call *call, labels *to, char label) {
    if (has(to->text, label) || strlen(to->text) == HN_MAX_RANK) {
        (void)hn_refuse(call, "it takes a diagonal, or has more than %d axes", HN_MAX_RANK);
    } else {
        to->text[strlen(to->text)] = label;
    }
}

// Reads up to a comma, an arrow or the end. "..." stands for `hidden` axes.
static labels read_term(const hn_call *call, const char **text, size_t hidden) {
    labels read = {""};
    for (; **text && **text != ',' && **text != '-'; ++*text) {
        if (strncmp(*text, "...", 3) == 0) {
            for (size_t i = hidden; i-- > 0;) {
                append(call, &read, (char)('0' + i));
            }
            *text += 2;
        } else if (isalpha((unsigned char)**text)) {
            append(call, &read, **text);
        } else if (**text != ' ') {
            (void)hn_reject(call, "its equation makes no sense");
        }
    }
    return read;
}

static operand read_operand(const hn_call *call, const char **text, hn_value value) {
    const size_t rank = hn_value_shape(value).rank;
    const size_t named = strlen(read_term(call, &(const char *){*text}, 0).text);
    const operand read = {value, read_term(call, text, rank > named ? rank - named : 0)};
    if (strlen(read.axes.text) != rank) {
        (void)hn_reject(call, "its equation does not fit its inputs");
    }
    *text += **text == ',';
    return read;
}

static size_t count_with(const operand *operands, size_t count, char label) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        found += has(operands[i].axes.text, label);
    }
    return found;
}

// Without an arrow, the result has the hidden axes and then each letter that is used once.
static labels read_result(const hn_call *call, const char *text, const operand *operands) {
    size_t hidden = 0;
    while (count_with(operands, call->in_count, (char)('0' + hidden))) {
        hidden++;
    }
    const bool stated = strncmp(text, "->", 2) == 0;
    const char *term = stated ? text + 2 : "...";
    labels result = read_term(call, &term, hidden);
    for (char label = 'A'; !stated && label <= 'z'; label++) {
        if (count_with(operands, call->in_count, label) == 1) {
            append(call, &result, label);
        }
    }
    if (*term || (!stated && *text)) {
        (void)hn_reject(call, "its equation does not fit its inputs");
    }
    return result;
}

// Those of `from` that are in `other`, or that are not.
static labels those(const hn_call *call, labels from, const char *other, bool in) {
    labels picked = {""};
    for (const char *label = from.text; *label; label++) {
        if (has(other, *label) == in) {
            append(call, &picked, *label);
        }
    }
    return picked;
}

static labels joined(const hn_call *call, labels first, labels second) {
    for (const char *label = second.text; *label; label++) {
        append(call, &first, *label);
    }
    return first;
}

// `order` has the same labels as the operand.
static hn_value arranged(operand x, labels order) {
    hn_value result = x.value;
    for (size_t axis = 0; order.text[axis]; axis++) {
        const char *at = strchr(x.axes.text, order.text[axis]);
        result.layout.at[axis] = x.value.layout.at[at ? at - x.axes.text : 0];
    }
    return result;
}

// Sums over the axes that are not in `kept`.
static operand summed(const hn_call *call, operand x, labels kept) {
    unsigned axes = 0;
    for (size_t axis = 0; x.axes.text[axis]; axis++) {
        axes |= (unsigned)!has(kept.text, x.axes.text[axis]) << axis;
    }
    const hn_shape shape = hn_shape_without(hn_value_shape(x.value), axes);
    return (operand){hn_value_reshape(call->b, hn_value_sum(call->b, x.value, axes), shape),
                     those(call, x.axes, kept.text, true)};
}

// The operand as [batch...][rows][columns], and in `whole` its shape before those are joined.
static hn_value as_matrices(const hn_call *call, operand x, const labels parts[3],
                            hn_shape *whole) {
    const size_t batch = strlen(parts[0].text);
    const size_t columns = batch + strlen(parts[1].text);
    const labels order = joined(call, joined(call, parts[0], parts[1]), parts[2]);
    if (batch + 2 > HN_MAX_RANK || hn_call_failed(call)) {
        return hn_refuse(call, "it needs more than %d axes", HN_MAX_RANK);
    }
    const hn_value turned = arranged(x, order);
    hn_shape shape = *whole = hn_value_shape(turned);
    shape.rank = batch + 2;
    shape.dims[batch] = hn_shape_span(*whole, batch, columns);
    shape.dims[batch + 1] = hn_shape_span(*whole, columns, whole->rank);
    return hn_value_reshape(call->b, turned, shape);
}

// Sums over the axes that the two share, unless they are `needed`.
static operand product(const hn_call *call, operand x, operand y, const char *needed) {
    const labels shared = those(call, x.axes, y.axes.text, true);
    const labels batch = those(call, shared, needed, true);
    const labels inner = those(call, shared, needed, false);
    const labels rows = those(call, x.axes, shared.text, false);
    const labels columns = those(call, y.axes, shared.text, false);
    const labels all = joined(call, joined(call, batch, rows), columns);
    hn_shape left = {0};
    hn_shape right = {0};
    const hn_value first = as_matrices(call, x, (labels[]){batch, rows, inner}, &left);
    const hn_value second = as_matrices(call, y, (labels[]){batch, inner, columns}, &right);
    const hn_value result = hn_value_matmul(call, first, second);
    if (hn_call_failed(call)) {
        return (operand){0};
    }
    hn_shape shape = hn_value_shape(result);
    shape.rank = strlen(all.text);
    for (size_t axis = strlen(batch.text); axis < shape.rank; axis++) {
        const bool is_row = has(rows.text, all.text[axis]);
        shape.dims[axis] = is_row ? left.dims[axis] : right.dims[right.rank - (shape.rank - axis)];
    }
    return (operand){hn_value_reshape(call->b, result, shape), all};
}

hn_value hn_import_einsum(const hn_call *call) {
    const Onnx__AttributeProto *equation = hn_onnx_attribute(call->proto, "equation");
    char *copy = hn_builder_alloc(call->b, equation ? equation->s.len + 1 : 1, 1);
    operand *operands = hn_builder_alloc(call->b, call->in_count, sizeof *operands);
    char *needed = hn_builder_alloc(call->b, call->in_count + 1, sizeof(labels));
    if (!copy || !operands || !needed || !equation || !equation->s.len || call->in_count > 64) {
        return hn_reject(call, "it has no equation, or too many inputs");
    }
    const char *text = memcpy(copy, equation->s.data, equation->s.len);
    for (size_t i = 0; i < call->in_count; i++) {
        operands[i] = read_operand(call, &text, call->in[i]);
    }
    const labels result = read_result(call, text, operands);
    operand x = operands[0];
    for (size_t i = 1; i < call->in_count && !hn_call_failed(call); i++) {
        char *end = stpcpy(needed, result.text);
        for (size_t later = i + 1; later < call->in_count; later++) {
            end = stpcpy(end, operands[later].axes.text);
        }
        x = product(call, x, operands[i], needed);
    }
    x = summed(call, x, result);
    return hn_call_failed(call) || strlen(x.axes.text) != strlen(result.text)
               ? hn_reject(call, "its result has an axis that no input has")
               : arranged(x, result);
}
