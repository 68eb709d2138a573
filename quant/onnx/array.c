#include "quant/onnx/array.h"

#include <string.h>

#include "core/half.h"

#define EXACT 0x1p24F   // A float holds every integer up to this.
#define BOX 0x7fc00000U // A quiet NaN, which has 22 bits to spare.
#define MOST_WIDE (1U << 22)

static hn_array array_of(hn_importing *file, hn_node *node, int32_t type) {
    const bool sound = node && file->b.status == HUNCH_OK;
    return sound
               ? (hn_array){file, {node, HN_PLAIN, type}, node->shape, hn_shape_count(node->shape)}
               : (hn_array){file, hn_value_of(NULL), {0}, 0};
}

hn_array hn_array_of(const hn_call *call, hn_value value) {
    if (!hn_is_constant(value.node)) {
        value = hn_refuse(call, "it is supported only on constants");
    }
    return array_of(call->file, hn_value_plain(call->b, value), value.type);
}

hn_array hn_array_make(hn_importing *file, hn_shape shape, int32_t type) {
    return array_of(file, hn_emit_constant(&file->b, shape, &(float *){NULL}), type);
}

hn_array hn_array_copy(hn_array array) {
    const hn_array copy = hn_array_make(array.file, array.shape, array.value.type);
    if (copy.count && array.count) {
        memcpy((float *)copy.value.node->data, array.value.node->data, copy.count * sizeof(float));
    }
    return copy;
}

hn_array hn_array_expand(hn_array array, hn_shape shape) {
    return array_of(array.file, hn_emit_expanded(&array.file->b, array.value.node, shape),
                    array.value.type);
}

hn_number hn_array_get(hn_array array, size_t index) {
    const float held = index < array.count ? hn_floats_of(array.value.node)[index] : 0;
    if (!isnan(held) || hn_onnx_is_float(array.value.type)) {
        return held;
    }
    const size_t place = (hn_float_bits){.value = held}.bits % MOST_WIDE;
    return place < array.file->wide_count ? array.file->wide[place] : 0;
}

static hn_number wrapped(hn_number number, int32_t type) {
    const bool is_signed = type == HN_TYPE(INT8) || type == HN_TYPE(INT16) ||
                           type == HN_TYPE(INT32) || type == HN_TYPE(INT64);
    const hn_number span = ldexpl(1, 8 * (int)hn_onnx_type_size(type));
    const hn_number lowest = is_signed ? -span / 2 : 0;
    number = isfinite(number) ? truncl(number) : 0;
    if (number < lowest || number >= lowest + span) {
        number = fmodl(number, span);
        number += number < lowest ? span : number >= lowest + span ? -span : 0;
    }
    return number + 0; // Not minus zero.
}

// The list doubles whenever its length is a power of two.
static float boxed(hn_importing *file, hn_number number) {
    const size_t count = file->wide_count;
    if (count == MOST_WIDE) {
        hn_builder_fail(&file->b, HUNCH_ERROR_LIMIT, "it has too many large integers");
        return 0;
    }
    if ((count & (count - 1)) == 0) {
        hn_number *longer = hn_builder_alloc(&file->b, 2 * count + 1, sizeof *longer);
        if (!longer) {
            return 0;
        }
        file->wide = count ? memcpy(longer, file->wide, count * sizeof *longer) : longer;
    }
    file->wide[file->wide_count++] = number;
    return (hn_float_bits){.bits = BOX | (uint32_t)count}.value;
}

static float held_as(hn_importing *file, hn_number number, int32_t type) {
    hn_float_bits near = {.value = (float)number};
    switch (type) {
    case HN_TYPE(BOOL):
        return number != 0;
    case HN_TYPE(FLOAT16):
        return hn_half_to_float(hn_half_from_float(near.value));
    case HN_TYPE(BFLOAT16):
        near.bits = (near.bits + 0x7fff + (near.bits >> 16 & 1)) & 0xffff0000;
        return isnan(number) ? NAN : near.value;
    default:
        if (hn_onnx_is_float(type)) {
            return near.value;
        }
        number = wrapped(number, type);
        return fabsl(number) < EXACT ? (float)number : boxed(file, number);
    }
}

void hn_array_set(hn_array array, size_t index, hn_number number) {
    if (index < array.count) {
        ((float *)array.value.node->data)[index] = held_as(array.file, number, array.value.type);
    }
}

size_t hn_array_place(hn_array array, size_t index, size_t length) {
    const hn_number stated = hn_array_get(array, index);
    const hn_number place = stated < 0 ? stated + (hn_number)length : stated;
    if (!(place >= 0 && place < (hn_number)length)) {
        hn_builder_fail(&array.file->b, HUNCH_ERROR_INVALID, "there is no index %.0Lf among %zu",
                        stated, length);
        return 0;
    }
    return (size_t)place;
}

bool hn_value_is_wide(hn_value value) {
    const bool integers = hn_is_constant(value.node) && !hn_onnx_is_float(value.type);
    const size_t count = integers ? hn_shape_count(value.node->shape) : 0;
    size_t narrow = 0;
    while (narrow < count && fabsf(hn_floats_of(value.node)[narrow]) < EXACT) {
        narrow++;
    }
    return narrow < count;
}

size_t hn_onnx_type_size(int64_t type) {
    static const size_t sizes[] = {
        [HN_TYPE(BOOL)] = 1,    [HN_TYPE(INT8)] = 1,     [HN_TYPE(UINT8)] = 1,
        [HN_TYPE(INT16)] = 2,   [HN_TYPE(UINT16)] = 2,   [HN_TYPE(INT32)] = 4,
        [HN_TYPE(UINT32)] = 4,  [HN_TYPE(INT64)] = 8,    [HN_TYPE(UINT64)] = 8,
        [HN_TYPE(FLOAT16)] = 2, [HN_TYPE(BFLOAT16)] = 2, [HN_TYPE(FLOAT)] = 4,
        [HN_TYPE(DOUBLE)] = 8,
    };
    return (size_t)type < HN_COUNT(sizes) ? sizes[type] : 0;
}
